title: An entity's fields, a count, a filter and a text search
steps:
  # The first page has the links too, for which the fields of every entity would be recorded.
  - call: get_entity_schema
    args: {entity_type: Product, offset: 1}
    expect:
      result: {table_name: Products}
  - call: count_wms_entities
    args: {entity_type: Product}
    expect:
      sent: [Context.Products.Count()]
  - call: search_wms_data
    args: {entity_type: Product, query: bolt, limit: 3}
  - call: call_query_api
    args: {expression: System.IO.Directory.GetCurrentDirectory()}
    expect:
      error: unsafe_expression
      requests: 0
