title: With no zone in the profile, a timeline says that its order may be wrong
steps:
  - call: trace_code
    args: {code: PAL-1, profile: simulated}
    expect: {result: {total: 7}, contains: its order may be wrong}
  - call: trace_code
    args: {code: PAL-1, entity_type: Pallet, depth: 1, since: "2026-10-25T03:00:00Z"}
    expect: {result: {truncated: true}, contains: may be on the wrong side}
  - call: trace_code
    args: {code: PAL-1, entity_type: Pallet, depth: 1, since: "2026-10-25T03:45:00"}
    expect: {contains: may be on the wrong side}
