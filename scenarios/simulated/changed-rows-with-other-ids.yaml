title: Between installations that have their own ids, rows are matched by their codes
steps:
  - call: compare_profiles
    args: {other: simulated-copy, entity_type: Location, profile: simulated}
    expect:
      result: {items: [{name: A-01 / LYO1, path: Height, after: 2.5}, {name: B-NEW / MAD1, change: added}]}
      contains: [CreatedAt, TenantCode]
  - call: compare_profiles
    args: {other: simulated-copy, entity_type: Pallet}
    expect:
      result: {items: [{name: P-MOVED, path: LocationId, before: A-01 / MAD1, after: A-01 / LYO1}]}
      items: {none: {name: P-SAME}}
      contains: could not be turned into codes
  - call: compare_profiles
    note: It has no code, so a changed row is only known by what it points to.
    args: {other: simulated-copy, entity_type: Stock}
    expect: {result: {counts: {rows of Stock: {equal: 2}}, items: [{name: P-MOVED}]}}
  - call: compare_profiles
    note: Each points to the entity that its ObjectType names.
    args: {other: simulated-copy, entity_type: Note}
    expect: {result: {counts: {rows of Note: {equal: 1}}}, contains: [wet, dry]}
  - call: compare_profiles
    note: Its ids are texts, but each installation makes them up.
    args: {other: simulated-copy, entity_type: Label}
    expect: {result: {counts: {rows of Label: {equal: 3}}, total: 0}}
