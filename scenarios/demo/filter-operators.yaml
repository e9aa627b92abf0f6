title: Each filter operator keeps the right rows, at its boundary too
steps:
  - call: count_wms_entities
    args: {entity_type: Location, profile: demo}
    expect:
      result: {total: 60}
  # There are 12 aisles of 5 levels.
  - call: count_wms_entities
    args: {entity_type: Location, filters: [{field: Aisle, op: eq, value: 3}]}
    expect:
      result: {total: 5}
  - call: count_wms_entities
    args: {entity_type: Location, filters: [{field: Aisle, op: ne, value: 3}]}
    expect:
      result: {total: 55}
  - call: count_wms_entities
    args: {entity_type: Location, filters: [{field: Aisle, op: gt, value: 3}]}
    expect:
      result: {total: 45}
  - call: count_wms_entities
    args: {entity_type: Location, filters: [{field: Aisle, op: ge, value: 3}]}
    expect:
      result: {total: 50}
  - call: count_wms_entities
    args: {entity_type: Location, filters: [{field: Aisle, op: lt, value: 3}]}
    expect:
      result: {total: 10}
  - call: count_wms_entities
    args: {entity_type: Location, filters: [{field: Aisle, op: le, value: 3}]}
    expect:
      result: {total: 15}
  - call: count_wms_entities
    args: {entity_type: Location, filters: [{field: Aisle, op: in, value: [1, 12, 99]}]}
    expect:
      result: {total: 10}
  - call: count_wms_entities
    args: {entity_type: Location, filters: [{field: Code, op: contains, value: "-03"}]}
    expect:
      result: {total: 16}
  - call: count_wms_entities
    args: {entity_type: Location, filters: [{field: Code, op: starts_with, value: A-1}]}
    expect:
      result: {total: 15}
  - call: count_wms_entities
    args: {entity_type: Location, filters: [{field: Code, op: ends_with, value: "-03"}]}
    expect:
      result: {total: 12}
  - call: count_wms_entities
    args: {entity_type: Location, filters: [{field: Code, op: gt, value: A-12-03}]}
    expect:
      result: {total: 2}
  # Filters must all hold, and a list stays one condition among them.
  - call: query_wms_entities
    args: {entity_type: Location, filters: [{field: aisle, value: 3}, {field: level, value: [1, 2]}], order_by: [Code]}
    expect:
      result: {total: 2, items: [{Code: A-03-01, IsLocked: false}, {Code: A-03-02, IsLocked: true}], hint: null}
  - call: query_wms_entities
    args: {entity_type: Location, filters: [{field: Code, value: a-03-02}]}
    expect:
      result: {total: 0, items: []}
      contains: [case-sensitive]
  - call: query_wms_entities
    args: {entity_type: Location, filters: [{field: Aisel, value: 3}]}
    expect:
      error: unknown_field
      result: {error: {suggestions: [Aisle]}}
  - call: count_wms_entities
    args: {entity_type: Location, filters: [{field: Aisle, op: contains, value: 3}]}
    expect:
      error: invalid_argument
  - call: count_wms_entities
    args: {entity_type: Location, filters: [{field: IsLocked, op: gt, value: false}]}
    expect:
      error: invalid_argument
  - call: count_wms_entities
    args: {entity_type: Location, filters: [{field: Aisle, op: gt, value: [1, 2]}]}
    expect:
      error: invalid_argument
  - call: count_wms_entities
    args: {entity_type: Location, filters: [{field: Aisle, op: in, value: []}]}
    expect:
      error: invalid_argument
      contains: [1 to 200 values]
