title: With no zone, a row and an entry with an offset are in doubt while some zone would swap them
steps:
  - call: trace_code
    args: {code: EAST-1, entity_type: Pallet, depth: 0, profile: simulated}
    expect: {result: {timeline_total: 2}, not_contains: [its order may be wrong]}
  - call: trace_code
    args: {code: EAST-2, entity_type: Pallet, depth: 0}
    expect: {result: {timeline_total: 2}, contains: [its order may be wrong]}
  - call: trace_code
    args: {code: WEST-1, entity_type: Pallet, depth: 0}
    expect: {result: {timeline_total: 2}, contains: [its order may be wrong]}
  - call: trace_code
    args: {code: WEST-2, entity_type: Pallet, depth: 0}
    expect: {result: {timeline_total: 2}, not_contains: [its order may be wrong]}
  - call: trace_code
    args: {code: LOCAL-1, entity_type: Pallet, depth: 0}
    expect: {result: {timeline_total: 2}, contains: [its order may be wrong]}
  - call: trace_code
    args: {code: FAR-1, entity_type: Pallet, depth: 0}
    expect: {result: {timeline_total: 2}, not_contains: [its order may be wrong]}
  - call: trace_code
    args: {code: TIE-1, entity_type: Pallet, depth: 0}
    expect: {result: {timeline_total: 2}, contains: [its order may be wrong]}
  - call: trace_code
    args: {code: FAR-1, entity_type: Pallet, depth: 0, since: '2026-08-20T13:00Z'}
    expect: {result: {timeline_total: 0, truncated: true}, contains: [rows' dates near since or until]}
  - call: trace_code
    args: {code: FAR-1, entity_type: Pallet, depth: 0, since: '2026-08-20T11:00Z'}
    expect: {result: {timeline_total: 1}, contains: [rows' dates near since or until]}
