title: Recorded on a dump
steps:
  - call: query_wms_entities
    args: {entity_type: Contact}
  - call: count_wms_entities
    args: {entity_type: OutboundOrder}
    expect: {result: {coverage: partial}}
  - call: search_logs
    args: {query: SO-1042}
