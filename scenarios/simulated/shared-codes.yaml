title: Of rows that share a code, a link means the one in its own warehouse
steps:
  - call: trace_code
    args: {code: A-01, depth: 1, profile: simulated}
    expect:
      result: {truncated: true}
      contains: ["the code of several rows", "Left out, since nothing says", and 2 more, may be about any Location]
  - call: trace_code
    note: The task has its warehouse only through its pallet.
    args:
      code: A-01
      entity_type: Location
      filters: [{field: WarehouseId, value: abcdef00-0000-4000-8000-000000000002}]
      depth: 1
    expect:
      result: {items: [{entity: Pallet, row: {Code: PAL-LYO}}, {entity: Task, row: {Code: TASK-1}}]}
      items: {none: {row: {Code: PAL-MAD}}}
  - call: trace_code
    note: Old goes with old, and new with new.
    args: {code: SWAP-1, entity_type: Swap, depth: 1}
    expect:
      result:
        items:
          - {link: OldLocationCode of Swap SWAP-1 points to it (inferred), row: {Id: abcdef00-0000-4000-8000-000000000012}}
        total: 5
  - call: trace_code
    args: {code: READ-1, entity_type: Reading, depth: 1}
    expect: {result: {count: 1, total: null}, contains: points to 2 rows}
  - call: trace_code
    note: The only DOCK is in the other warehouse.
    args: {code: PAL-ASTRAY, entity_type: Pallet, depth: 1}
    expect: {items: {none: {entity: Location}}, contains: points to a row that was not found}
  - call: trace_code
    note: An id overrules a stale code.
    args: {code: PAL-MAD, entity_type: Pallet}
    expect:
      result:
        items:
          - {entity: Pallet, row: {Code: PAL-LYO}}
          - {entity: Location, row: {Code: A-01}}
          - {entity: Location, row: {Code: B-02}}
      items: {none: {row: {Code: b-02}}}
