title: Arguments are understood in the forms that clients send
steps:
  - call: query_wms_entities
    args: {entity_type: Product, fields: "Code, IsActive", order_by: Code desc, limit: "2", offset: 1.0, profile: demo}
    expect:
      result: {items: [{Code: P-0039, IsActive: true}, {Code: P-0038}], next_offset: 3}
  - call: count_wms_entities
    args: {entity_type: Product, filters: '[{"field": "Code", "op": "LE", "value": "P-0007"}]'}
    expect:
      result: {total: 7}
  - call: count_wms_entities
    args: {entity_type: Product, filters: {field: Code, op: in, value: '["P-0001", "P-0002"]'}}
    expect:
      result: {total: 2}
  - call: count_wms_entities
    args: {entity_type: Product, filters: {field: Code, op: in, value: P-0001}}
    expect:
      result: {total: 1}
  - call: count_wms_entities
    args: {entity_type: Product, filters: {field: Code, value: '["P-0001"]'}}
    expect:
      result: {total: 0}
      contains: [for a list use the op]
  - call: count_wms_entities
    args: {entity_type: Product, filters: "null", profile: ""}
    expect:
      result: {total: 40}
  - call: count_wms_entities
    args: {arguments: {entity_type: Product, filters: null}}
    expect:
      result: {total: 40}
  - call: count_wms_entities
    args: {params: '{"entity_type": "Product"}'}
    expect:
      result: {total: 40}
  - call: search_wms_data
    args: {entity_type: Product, query: 125, limit: 1}
    expect:
      result: {count: 1, next_offset: 1}
  - call: list_ad_types
    args: {limit: 1000, offset: 1000000000}
    expect:
      result: {items: []}
  - call: count_wms_entities
    args:
      entity_type: Product
      filters: '[{"field": "Code", "op": "starts_with", "value": "P-00"}, {"field": "IsActive", "value": tru'
    expect:
      error: invalid_argument
      contains: [starts like JSON]
  - call: count_wms_entities
    args: {entity_type: null}
    expect:
      error: invalid_argument
  - call: count_wms_entities
    args: {entity_type: ""}
    expect:
      error: invalid_argument
  - call: count_wms_entities
    args: {entity_type: Product, where: null}
    expect:
      error: unknown_parameter
  - call: count_wms_entities
    args: {data: Product}
    expect:
      error: unknown_parameter
  - call: count_wms_entities
    args: {entity_type: Product, filters: {field: Code, op: in, value: ' ["P-0001"]'}}
    expect:
      result: {total: 1}
  - call: count_wms_entities
    args: {entity_type: Product, filters: {field: Code, value: 7}}
    expect:
      result: {total: 0}
  - call: count_wms_entities
    args: {arguments: {entity_type: Product}, profile: demo}
    expect:
      error: unknown_parameter
  - call: count_wms_entities
    args: {entity_type: Product, filters: {field: Code, op: contains, value: "null"}}
    expect:
      result: {total: 0}
  - call: count_wms_entities
    args: {entity_type: Product, filters: [{}], profile: " "}
    expect:
      result: {total: 40}
  - call: get_entity_metadata
    args: {entity_type: Product, query: "null", limit: "", offset: []}
    expect:
      result: {total: 1}
      contains: [was taken as not given]
