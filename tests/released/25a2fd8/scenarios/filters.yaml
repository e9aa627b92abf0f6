title: Filters of each type
steps:
  - call: query_wms_entities
    args:
      entity_type: Container
      filters:
        - {field: Code, op: starts_with, value: C-000}
        - {field: Weight, op: gt, value: 10.5}
      fields: [Code, Weight]
      limit: 3
    expect: {result: {table_name: Containers, count: 3}, sent: [StartsWith]}
  - call: count_wms_entities
    args: {entity_type: Container, filters: [{field: Code, op: in, value: [C-00077, C-00078]}]}
    expect: {result: {total: 2}, requests: 1}
  - call: count_wms_entities
    args: {entity_type: Container, filters: [{field: CreatedAt, op: ge, value: 2026-08-01}]}
  - call: count_wms_entities
    args: {entity_type: Container, filters: [{field: CreatedAt, op: le, value: 2026-08-20}]}
  - call: count_wms_entities
    args: {entity_type: Container, filters: [{field: CreatedAt, op: lt, value: "2026-08-20T09:15:00.25"}]}
  - call: search_wms_data
    args: {entity_type: Product, query: bolt, limit: 2}
  - call: call_query_api
    args: {expression: Context.Alias.Count(x => x.Nope)}
    expect: {error: compile_error}
  - call: get_system_parameters
    args: {query: picking, limit: 2}
