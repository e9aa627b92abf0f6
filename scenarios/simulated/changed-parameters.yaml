title: Parameters are compared by code and by warehouse, and schemas field by field
steps:
  - call: compare_profiles
    args: {other: simulated-copy, what: [parameters, schema], profile: simulated}
    expect:
      result:
        items:
          - {name: DEFAULT_CHANGED, before: FIFO, after: FEFO, reach: 2}
          - {name: ONLY_AFTER, change: added}
          - {name: ONLY_BEFORE, change: removed, reach: 2}
          - {name: OVERRIDE_CHANGED, path: overrides/MAD1/Value}
          - {name: Crate, path: fields/Depth/type}
          - {name: Dock, path: table_name}
      items: {none: {name: SAME}}
      contains: [overrides whose parameter is not found, the code of a warehouse is unknown]
      not_contains: made-up-secret
