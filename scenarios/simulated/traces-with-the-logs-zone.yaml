title: With only the logs' zone, the dates of rows are in doubt near an entry or a window
steps:
  - call: trace_code
    args: {code: NEAR-1, entity_type: Pallet, depth: 0, profile: simulated}
    expect: {result: {timeline_total: 2}, contains: [its order may be wrong]}
  - call: trace_code
    args: {code: TIE-1, entity_type: Pallet, depth: 0}
    expect: {result: {timeline_total: 2}, contains: [its order may be wrong]}
  - call: trace_code
    args: {code: FAR-1, entity_type: Pallet, depth: 0}
    expect: {result: {timeline_total: 2}, not_contains: [its order may be wrong]}
  - call: trace_code
    args: {code: FAR-1, entity_type: Pallet, depth: 0, since: '2026-08-20T13:00'}
    expect: {result: {timeline_total: 0}, contains: [rows' dates near since or until]}
