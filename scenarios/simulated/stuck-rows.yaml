title: A queue that has stopped is found, and so is one old row in a passing state that is only a number
steps:
  - call: run_checks
    args: {checks: [stuck], profile: simulated}
    expect:
      result: {total: 2, truncated: false}
      items: {first: {entity: Message, severity: error, count: 8}}
      contains: [None has reached Traité, 1 row has had Etat 10]
      not_contains: Etat 90
