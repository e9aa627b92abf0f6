title: A link may name its entity in another field, or show only in its value
steps:
  - call: trace_code
    args: {code: PAL-1, depth: 1, profile: simulated}
    expect: {contains: [ATT-PALLET, ATT-GUID, EV-1, WRAP-1, WRAP-2], not_contains: ATT-ORDER}
  - call: trace_code
    note: ATT-ODD has the order's id, under a type that names no entity.
    args: {code: ORD-1, entity_type: Order, depth: 1}
    expect: {result: {items: [{entity: Attachment, row: {Code: ATT-ORDER}}], total: null}, contains: [AUD-1, Left out]}
  - call: trace_code
    args: {code: ATT-ODD, entity_type: Attachment, depth: 1}
    expect: {result: {total: null}, contains: which names no entity}
  - call: trace_code
    args: {code: AUD-2, entity_type: Audit, depth: 1}
    expect: {result: {total: 1}, not_contains: names no entity}
  - call: trace_code
    args: {code: "77", entity_type: Pallet, depth: 1}
    expect: {result: {count: 1}, contains: so small a number}
