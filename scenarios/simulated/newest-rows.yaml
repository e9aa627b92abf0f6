title: Of too many related rows, a trace keeps the newest by the date that says when they happened
steps:
  - call: trace_code
    args: {code: P-Move, entity_type: Pallet, depth: 1, profile: simulated}
    expect:
      result: {items: [{entity: Move, row: {Id: 28}}, {entity: Move, row: {Id: 4}}], total: null}
      contains: the latest by MovedAt
  - call: trace_code
    args: {code: P-Move, entity_type: Pallet, depth: 1, until: "2026-08-20T16:00"}
    expect:
      result: {items: [{entity: Move, row: {Id: 3}}, {entity: Move, row: {Id: 1}}], count: 4}
      contains: outside the window
  - call: trace_code
    note: Of two stages, the earlier one says when a row came to be.
    args: {code: P-Hold, entity_type: Pallet, depth: 1}
    expect: {contains: the latest by Debut}
  - call: trace_code
    note: Nulls and placeholders go last.
    args: {code: P-Scan, entity_type: Pallet, depth: 1}
    expect: {result: {items: [{entity: Scan, row: {Id: 28}}, {entity: Scan, row: {Id: 5}}], count: 26}}
  - call: trace_code
    note: It has only days, so the whole of the first day counts.
    args: {code: P-Tally, entity_type: Pallet, depth: 1, since: "2026-08-23T15:00"}
    expect: {result: {items: [{entity: Tally, row: {Id: 28}}, {entity: Tally, row: {Id: 22}}], count: 8}}
  - call: trace_code
    note: A date that reaches into the future is a plan.
    args: {code: P-Plan, entity_type: Pallet, depth: 1}
    expect: {contains: the latest by Then}
  - call: trace_code
    note: It rises with the key.
    args: {code: P-Test, entity_type: Pallet, depth: 1}
    expect: {contains: the latest by Rise}
  - call: trace_code
    args: {code: P-Twin, entity_type: Pallet, depth: 1}
    expect: {contains: but Omega may be when they happened}
