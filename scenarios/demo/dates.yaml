title: A date with no time is the whole day, and every form of a time that rows show is a filter
steps:
  - call: count_wms_entities
    args: {entity_type: Container, filters: [{field: ClosedAt, op: eq, value: "2026-07-21"}], profile: demo}
  - call: count_wms_entities
    args: {entity_type: Container, filters: [{field: ClosedAt, op: ne, value: "2026-07-21"}]}
  - call: count_wms_entities
    args: {entity_type: Container, filters: [{field: ClosedAt, op: gt, value: "2026-07-21"}]}
  - call: count_wms_entities
    args: {entity_type: Container, filters: [{field: ClosedAt, op: ge, value: "2026-07-21"}]}
  - call: count_wms_entities
    args: {entity_type: Container, filters: [{field: ClosedAt, op: lt, value: "2026-07-21"}]}
  - call: count_wms_entities
    args: {entity_type: Container, filters: [{field: ClosedAt, op: le, value: "2026-07-21"}]}
  # The last day has no next one.
  - call: count_wms_entities
    args: {entity_type: Container, filters: [{field: ClosedAt, op: le, value: "9999-12-31"}]}
  - call: count_wms_entities
    args: {entity_type: Container, filters: [{field: ClosedAt, op: gt, value: "9999-12-31"}]}
    expect:
      result: {total: 0}
  - call: count_wms_entities
    args: {entity_type: Container, filters: [{field: ClosedAt, op: eq, value: "/Date(1784641476250)/"}]}
    expect:
      result: {total: 1}
  - call: count_wms_entities
    args: {entity_type: Container, filters: [{field: ClosedAt, op: eq, value: "2026-07-21T13:44:36.250+02:00"}]}
    expect:
      contains: [offset was not applied]
