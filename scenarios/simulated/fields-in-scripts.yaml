title: A field's users are told from those of its namesake, in C#, Visual Basic, SQL and views
steps:
  - call: find_usages
    note: Each element's name starts with the entity whose field it uses.
    args: {name: Container.IsLocked, limit: 100, profile: simulated}
    expect:
      result: {total: 62}
      not_contains: ['"name":"Location_', '"name":"Unknown_', Nothing_]
      contains: of an entity that cannot be told
  - call: find_usages
    args: {name: Location.IsLocked}
    expect: {result: {total: 5}, not_contains: ['"name":"Container_', '"name":"Unknown_']}
