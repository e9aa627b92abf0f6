title: On SQL Server, filters find the values that rows show, and a computed field is left out
steps:
  - call: query_wms_entities
    note: The database holds 0.10000000149.
    args: {entity_type: Pallet, filters: [{field: Weight, value: 0.1}], profile: simulated}
    expect: {result: {items: [{Code: P-1}], total: 1}}
  - call: count_wms_entities
    args: {entity_type: Pallet, filters: [{field: Weight, op: ne, value: 0.1}]}
    expect: {result: {total: 3}}
  - call: count_wms_entities
    args: {entity_type: Pallet, filters: [{field: Weight, op: gt, value: 0.1}]}
    expect: {result: {total: 2}}
  - call: count_wms_entities
    args: {entity_type: Pallet, filters: [{field: Weight, op: le, value: 0.5}]}
    expect: {result: {total: 2}}
  - call: count_wms_entities
    note: The database holds .00333.
    args: {entity_type: Pallet, filters: [{field: ScannedAt, value: "2026-08-24T09:15:00.003"}]}
    expect: {result: {total: 1}}
  - call: count_wms_entities
    note: And here .00667.
    args: {entity_type: Pallet, filters: [{field: ScannedAt, op: ge, value: "2026-08-24T09:15:00.007"}]}
    expect: {result: {total: 2}}
  - call: count_wms_entities
    args: {entity_type: Pallet, filters: [{field: ScannedAt, op: gt, value: "2026-08-24T09:15:00.007"}]}
    expect: {result: {total: 1}}
  - call: count_wms_entities
    args: {entity_type: Pallet, filters: [{field: ScannedAt, op: lt, value: "2026-08-24T09:15:00.003"}]}
    expect: {result: {total: 0}}
  - call: count_wms_entities
    args: {entity_type: Pallet, filters: [{field: ScannedAt, op: ne, value: "2026-08-24T09:15:00.007"}]}
    expect: {result: {total: 3}}
  - call: search_wms_data
    args: {entity_type: Pallet, query: p-2}
    expect: {result: {items: [{Code: P-2}], total: 1, truncated: true}, contains: Pallets.Label was not searched}
  - call: query_wms_entities
    args: {entity_type: Pallet, filters: [{field: Label, value: P-1}]}
    expect: {error: http_error, contains: computed and not stored}
  - call: query_wms_entities
    note: It has no key, so all its fields break ties.
    args: {entity_type: Note}
    expect: {result: {items: [{Summary: a}, {Summary: b}, {Summary: c}]}, contains: cannot sort by Notes.Summary}
  - call: query_wms_entities
    args: {entity_type: Task, filters: [{field: Status, value: Working}]}
    expect: {result: {items: [{Code: T-2}, {Code: T-3}], total: 2}}
  - call: count_wms_entities
    args: {entity_type: Task, filters: [{field: Status, value: 1}]}
    expect: {result: {total: 2}}
  - call: count_wms_entities
    note: The names are restated as the tenant spells them.
    args: {entity_type: Task, filters: [{field: Status, value: [working, CLOSED, null]}]}
    expect: {result: {total: 4}}
  - call: count_wms_entities
    args: {entity_type: Task, filters: [{field: Status, op: ne, value: open}, {field: Id, op: gt, value: 1}]}
    expect: {result: {total: 4}}
  - call: count_wms_entities
    args: {entity_type: Task, filters: [{field: Status, value: Cancelled}]}
    expect: {result: {total: 0}, contains: "Rows have Closed, Open, Working"}
  - call: count_wms_entities
    args: {entity_type: Task, filters: [{field: Status, op: starts_with, value: wor}]}
    expect: {result: {total: 2}}
