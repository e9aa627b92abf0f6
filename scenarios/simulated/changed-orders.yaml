title: The order of a list is a difference only where it can mean something
steps:
  - call: compare_profiles
    args: {other: simulated-copy, what: dictionary, limit: 100, profile: simulated}
    expect:
      result:
        items:
          - {name: Workflow Changed_Steps, path: Steps (order), before: [Scan, Move], after: [Move, Scan]}
          - {name: View Changed_FieldsOfAView}
        not_compared: []
  - call: compare_profiles
    note: Each element's name says what is true of it. An offset reuses what was read.
    args: {other: simulated-copy, what: dictionary, query: same_, offset: 1}
    expect: {result: {counts: {dictionary: {equal: 8}}, total: 0}}
