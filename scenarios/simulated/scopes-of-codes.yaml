title: What tells apart the rows that share a code is where they belong, and not what they are like
steps:
  - call: trace_code
    args: {code: BY-HALL, entity_type: Count, depth: 1, profile: simulated}
    expect: {result: {items: [{entity: Bin, row: {Id: 2}}], total: 2}}
  - call: trace_code
    args: {code: NO-SUCH-HALL, entity_type: Count, depth: 1}
    expect: {result: {count: 1}, contains: points to 2 rows}
  - call: trace_code
    note: A status and a height agree by chance.
    args: {code: BY-NOTHING, entity_type: Check, depth: 1}
    expect: {result: {count: 1}, contains: points to 2 rows}
  - call: trace_code
    note: Three tables have that number.
    args: {code: BY-AREA, entity_type: Visit, depth: 1}
    expect: {result: {items: [{entity: Dock, row: {Id: 2}}], total: 2}}
  - call: trace_code
    args: {code: BY-SIDE, entity_type: Shift, depth: 1}
    expect:
      result: {items: [{link: FromRackCode of Shift BY-SIDE points to it (inferred), row: {Site: MAD}}], total: 3}
  - call: trace_code
    args: {code: ELSEWHERE, entity_type: Shift, depth: 1}
    expect: {result: {count: 1}, contains: was not found}
  - call: trace_code
    args: {code: BY-COPY, entity_type: Repair, depth: 1}
    expect: {result: {items: [{entity: Rack, row: {Id: 2}}], total: 2}}
  - call: trace_code
    args: {code: BY-WORD, entity_type: Swap, depth: 1}
    expect: {result: {items: [{entity: Rack, row: {Id: 2}}], total: 2}}
  - call: trace_code
    args: {code: R-1, entity_type: Rack, filters: [{field: Site, value: LYO}], depth: 1}
    expect:
      result:
        items:
          - {entity: Repair, row: {Code: BY-COPY}}
          - {entity: Shift, row: {Code: BY-SIDE}}
          - {entity: Swap, row: {Code: BY-WORD}}
        total: 4
