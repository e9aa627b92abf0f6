title: Between a tenant and its copy, bookkeeping is told from data
steps:
  - call: compare_profiles
    args: {other: simulated-copy, entity_type: Product, profile: simulated}
    expect:
      result:
        items: [{name: BACKDATED, path: CreatedAt}, {name: INSTALLED, path: InstalledAt}, {name: RENAMED, path: Name}]
        total: 3
      contains: [only UpdatedAt differs, fields that only simulated has]
  - call: compare_profiles
    args: {other: simulated-copy, entity_type: Product, query: renamed}
    expect: {result: {total: 1}}
  - call: compare_profiles
    args: {other: simulated-copy, entity_type: Carrier}
    expect: {result: {items: [{name: C-REKEYED, before: K8, after: K9}], total: 1}}
  - call: compare_profiles
    args: {other: simulated-copy, entity_type: Reading}
    expect: {result: {items: [{path: Value, before: 20, after: 21}]}, contains: ApiToken is masked or holds a secret}
  - call: compare_profiles
    note: An owner that was only renamed changes none of its orders.
    args: {other: simulated-copy, entity_type: Order}
    expect: {result: {items: [{path: Priority}, {path: OwnerId, before: ACME, after: BETA}], total: 2}}
  - call: compare_profiles
    args: {other: simulated-copy, entity_type: Retired}
    expect: {result: {hint: Nothing was compared., truncated: true}, contains: has no such entity}
  - call: compare_profiles
    args: {other: simulated-copy, entity_type: Broken}
    expect: {result: {hint: Nothing was compared., truncated: true}, contains: failed with http_error}
