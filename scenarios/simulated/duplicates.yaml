title: Repeats are found however they are spelt, and not codes that each warehouse reuses
steps:
  - call: run_checks
    note: Placeholders and descriptions repeat too.
    args: {checks: [duplicates]}
    expect:
      result:
        total: 2
        not_checked: []
        items:
          - {entity: Location, count: 2, examples: [{Code: A-3, Site: LYO}, {Code: "a-3 ", Site: LYO}]}
          - {entity: Product, count: 2, examples: [{Barcode: "84100007"}, {Barcode: "084100007"}]}
