title: Pages of rows and of the dictionary
steps:
  - call: query_wms_entities
    args: {entity_type: Product, order_by: [Code desc], fields: [Code], limit: 2}
    expect: {result: {next_offset: 2}}
  - call: query_wms_entities
    args: {entity_type: Product, order_by: [Code desc], fields: [Code], limit: 2, offset: 2}
    expect: {result: {next_offset: 4}, requests: 1}
  - call: call_query_api
    args: {expression: Context.Alias.Where(a => a.Code != null), select_expression: x => x.Code, limit: 2, offset: 3}
  - call: get_ad_elements
    args: {element_type: Event, limit: 2, offset: 510}
    expect: {result: {total: 520}}
  - call: generic_search
    args: {query: SO-1042, offset: 1}
