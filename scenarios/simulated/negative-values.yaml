title: Stock below zero is found, and a ledger, a freezer and -1 for no limit are not
steps:
  - call: run_checks
    args: {checks: [negatives], profile: simulated}
    expect:
      result: {total: 1, truncated: false, checked: {negatives: 2}}
      items: {first: {entity: Existencia, field: Cantidad, severity: error, count: 1}}
