title: Rows come in the order asked for, and pages fit together
steps:
  - call: query_wms_entities
    args: {entity_type: Product, fields: [Code], order_by: [Code], limit: 3, profile: demo}
    expect:
      result: {items: [{Code: P-0001}, {Code: P-0002}, {Code: P-0003}], total: null, next_offset: 3, truncated: true}
  - call: query_wms_entities
    args: {entity_type: Product, fields: [Code], order_by: [Code], limit: 3, offset: 3}
    expect:
      result: {items: [{Code: P-0004}, {Code: P-0005}, {Code: P-0006}], next_offset: 6}
      contains: [offset=6]
  # The last page is exactly full.
  - call: query_wms_entities
    args: {entity_type: Product, order_by: [Code], limit: 2, offset: 38}
    expect:
      result:
        items: [{Code: P-0039, IsActive: true}, {Code: P-0040, IsActive: false}]
        total: 40
        next_offset: null
        truncated: false
  # An empty page past the end says nothing of the total.
  - call: query_wms_entities
    args: {entity_type: Product, filters: [{field: IsActive, value: false}], offset: 1}
    expect:
      result: {items: [], total: null, hint: null}
  - call: query_wms_entities
    args: {entity_type: Product, order_by: [UnitWeight desc, Code], limit: 2}
    expect:
      result: {items: [{Code: P-0004}, {Code: P-0008}]}
  - call: query_wms_entities
    args: {entity_type: Product, order_by: [UnitWeight asc, -Code], limit: 2}
    expect:
      result: {items: [{Code: P-0037}, {Code: P-0033}]}
  # Ten products tie, so the key decides.
  - call: query_wms_entities
    args: {entity_type: Product, order_by: [UnitWeight], limit: 2}
    expect:
      result: {items: [{Code: P-0037}, {Code: P-0025}]}
  - call: query_wms_entities
    args: {entity_type: Product, order_by: [Code downwards]}
    expect:
      error: invalid_argument
  - call: get_entity_metadata
    args: {limit: 2, offset: 1, profile: demo}
    expect:
      result: {items: [{name: Address}, {name: Adjustment}], total: 232, next_offset: 3}
  - call: get_entity_schema
    args: {entity_type: Product, limit: 1, offset: 1, profile: demo}
    expect:
      result: {items: [{name: Code, type: String, key: false}], total: 6, next_offset: 2}
  - call: get_entity_schema
    args: {entity_type: Product, limit: 4, offset: 2}
    expect:
      result:
        items: [{name: Description}, {name: ShelfLifeDays, required: false}, {name: IsActive}]
        next_offset: null
        hint: null
  - call: list_ad_types
    args: {limit: 2, offset: 1, profile: demo}
    expect:
      result: {count: 2, next_offset: 3}
  - call: list_wms_profiles
    args: {limit: 1, offset: 0}
    expect:
      result: {items: [{name: demo, active: true}], total: 1, warnings: []}
