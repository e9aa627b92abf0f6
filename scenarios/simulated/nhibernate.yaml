title: On NHibernate, % and _ are plain characters, and an enumeration is found by the name that rows show
steps:
  - call: query_wms_entities
    args: {entity_type: Offer, filters: [{field: Code, op: contains, value: "10%"}], profile: simulated}
    expect: {result: {items: [{Id: 1}, {Id: 4}], total: 2}}
  - call: query_wms_entities
    args: {entity_type: Offer, filters: [{field: Code, op: starts_with, value: "10%_"}]}
    expect: {result: {items: [{Id: 1}], total: 1}}
  - call: query_wms_entities
    args: {entity_type: Offer, filters: [{field: Code, op: ends_with, value: "_OFF"}]}
    expect: {result: {items: [{Id: 1}], total: 1}}
  - call: query_wms_entities
    args: {entity_type: Offer, filters: [{field: Code, op: starts_with, value: "A[1"}]}
    expect: {result: {items: [{Id: 3}], total: 1}}
  - call: query_wms_entities
    note: Its ToString gives the number, so the name matches nothing at first.
    args: {entity_type: Task, filters: [{field: Status, value: Working}]}
    expect: {result: {items: [{Code: T-2}, {Code: T-3}], total: 2}}
  - call: count_wms_entities
    args: {entity_type: Task, filters: [{field: Status, op: ne, value: Open}]}
    expect: {result: {total: 4}}
  - call: count_wms_entities
    args: {entity_type: Task, filters: [{field: Status, value: [Open, 3]}]}
    expect: {result: {total: 2}}
  - call: query_wms_entities
    args: {entity_type: Order, filters: [{field: Status, value: Open}]}
    expect: {result: {total: null, truncated: true}, contains: its values could not be listed}
