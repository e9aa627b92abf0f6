title: Rows, a count and an expression
steps:
  - call: query_wms_entities
    args: {entity_type: Product, limit: 12}
  - call: query_wms_entities
    args:
      entity_type: Contact
      filters: [{field: CreatedAt, value: "2026-08-22"}]
    expect: {result: {total: 1, items: [{Email: contact2@customer.example}]}}
  - call: query_wms_entities
    args:
      entity_type: Contact
      filters: [{field: Email, value: contact1@customer.example}]
    expect: {result: {total: 1}}
  - call: count_wms_entities
    args:
      entity_type: Contact
      filters: [{field: FullName, value: "masked-4bbf10965481"}]
    expect: {result: {total: 1}}
  - call: call_query_api
    args: {expression: "Context.Products.Count()"}
  - call: query_wms_entities
    args: {entity_type: Item}
    expect: {error: unknown_entity}
