title: Rows, a count, a value and an error
steps:
  - call: query_wms_entities
    args: {entity_type: Contact}
  - call: count_wms_entities
    args: {entity_type: Product}
  - call: call_query_api
    args: {expression: "Context.Contacts.Max(x => x.Credit)"}
  - call: query_wms_entities
    args: {entity_type: Contacs}
    expect: {error: unknown_entity}
