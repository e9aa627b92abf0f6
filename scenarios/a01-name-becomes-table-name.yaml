title: "A1: an entity's Name, as the dictionary spells it, is sent as its TableName"
report: reports/field-report.md
steps:
  - call: search_ad_elements
    args: {query: Container, element_type: Entity}
    expect:
      result: {items: [{name: Container}]}
  - call: query_wms_entities
    args: {entity_type: Container, limit: 3}
    expect:
      result: {table_name: Containers}
      sent: [Context.Containers]
  - call: query_wms_entities
    args: {entity_type: containers, limit: 3}
    expect:
      result: {table_name: Containers}
      sent: [Context.Containers]
  - call: call_query_api
    args: {expression: Context.Container, limit: 3}
    expect:
      result: {table_name: Containers}
      sent: [Context.Containers]
