title: Ids that each installation makes up are no difference, and a link that leads elsewhere is one
steps:
  - call: compare_profiles
    args: {other: simulated-copy, what: dictionary, limit: 100, profile: simulated}
    expect:
      result:
        items:
          - {name: Workflow Changed_Link, before: <Move>, after: <Scan>}
          - {name: Workflow Changed_Reference}
          - {name: Workflow Removed_Flow, reach: 1}
      contains: [holds ids that differ, no body on either side]
  - call: compare_profiles
    note: Each element's name says what is true of it. An offset reuses what was read.
    args: {other: simulated-copy, what: dictionary, query: same_, offset: 1}
    expect: {result: {counts: {dictionary: {equal: 15}}, total: 0}}
