title: Filters compare each type of value exactly, and null too
steps:
  - call: count_wms_entities
    args: {entity_type: Container, filters: [{field: IsMixed, value: true}], profile: demo}
    expect:
      result: {total: 19}
  - call: count_wms_entities
    args: {entity_type: Container, filters: [{field: Weight, op: ge, value: 282.01}]}
    expect:
      result: {total: 52}
  - call: count_wms_entities
    args: {entity_type: Container, filters: [{field: CreatedAt, op: lt, value: 2026-08-01}]}
    expect:
      result: {total: 83}
  - call: count_wms_entities
    args: {entity_type: Container, filters: [{field: ClosedAt, value: "2026-07-21T13:44:36.250"}]}
    expect:
      result: {total: 1}
  - call: query_wms_entities
    args:
      entity_type: Container
      filters: [{field: LocationId, value: 794ef00a-2604-48e1-83ab-858f3c3b2b39}]
      fields: [Code]
    expect:
      result: {total: 1, items: [{Code: C-00077}]}
  # 2^53 + 1, which a float cannot hold.
  - call: query_wms_entities
    args:
      entity_type: Container
      filters: [{field: TrackingNumber, value: 9007199254740993}]
      fields: [code, trackingnumber]
    expect:
      result: {total: 1, items: [{Code: C-00001, TrackingNumber: 9007199254740993}]}
  - call: count_wms_entities
    args: {entity_type: Container, filters: [{field: Comment, value: 'Marked "fragile"'}]}
    expect:
      result: {total: 14}
  - call: count_wms_entities
    args: {entity_type: Container, filters: [{field: Comment, op: contains, value: déchiré}]}
    expect:
      result: {total: 17}
  - call: count_wms_entities
    args: {entity_type: Container, filters: [{field: Comment, value: null}]}
    expect:
      result: {total: 58}
  - call: count_wms_entities
    args: {entity_type: Container, filters: [{field: Weight, op: ne, value: null}]}
    expect:
      result: {total: 120}
  - call: count_wms_entities
    args: {entity_type: Container, filters: [{field: Height, value: [400, null]}]}
    expect:
      result: {total: 61}
  # The word means null for a number. A text could really hold it.
  - call: count_wms_entities
    args: {entity_type: Container, filters: [{field: Height, value: "null"}]}
    expect:
      result: {total: 28}
  - call: count_wms_entities
    args: {entity_type: Container, filters: [{field: Comment, value: "null"}]}
    expect:
      result: {total: 0}
      contains: [send a real null]
  - call: count_wms_entities
    args: {entity_type: Container, filters: [{field: Height, op: lt, value: null}]}
    expect:
      error: invalid_argument
  - call: count_wms_entities
    args: {entity_type: Container, filters: [{field: Height, value: tall}]}
    expect:
      error: invalid_argument
      contains: [a whole number]
