title: With the rows' zone, their dates have an offset and are ordered against the logs
steps:
  - call: trace_code
    args: {code: LOCAL-1, entity_type: Pallet, depth: 0, profile: simulated}
    expect: {result: {timeline_total: 2}, not_contains: [its order may be wrong]}
  - call: trace_code
    args: {code: WEST-1, entity_type: Pallet, depth: 0}
    expect: {result: {timeline_total: 2}, not_contains: [its order may be wrong]}
  - call: trace_code
    args: {code: FAR-1, entity_type: Pallet, depth: 0}
    expect: {result: {timeline_total: 2}, not_contains: [its order may be wrong]}
  - call: trace_code
    args: {code: TIE-1, entity_type: Pallet, depth: 0}
    expect: {result: {timeline_total: 2}, contains: [its order may be wrong]}
  - call: trace_code
    args: {code: FAR-1, entity_type: Pallet, depth: 0, since: '2026-08-20T11:00'}
    expect: {result: {timeline: [{time: '2026-08-20T12:00:00+02:00'}]}}
