title: A profile that is compared with itself has no difference, and the result says what was compared
steps:
  - call: compare_profiles
    args: {other: demo, what: [schema], query: ContainerType}
    expect:
      result: {other: demo, counts: {schema: {equal: 1}}, not_compared: [], items: [], total: 0, hint: No difference.}
      contains: Both sides are demo
  - call: compare_profiles
    args: {profile: demo, other: demo, entity_type: warehouses, limit: 10, offset: 0}
    note: With an entity, only its rows are compared.
    expect:
      result: {counts: {rows of Warehouse: {equal: 2}}, total: 0}
      sent: Context.Warehouses
  - call: compare_profiles
    args: {other: demo, entity_type: Warehouse, query: lyo}
    expect:
      result: {counts: {rows of Warehouse: {equal: 1}}}
  - call: compare_profiles
    args: {other: demo, what: schema, query: no such entity}
    note: Comparing nothing is not finding no difference.
    expect:
      result: {hint: Nothing was compared.}
      contains: no name holds every word of the query
  - call: compare_profiles
    args: {other: demo, entity_type: Warehuse}
    expect: {error: unknown_entity, contains: Warehouse}
  - call: compare_profiles
    args: {other: dmeo}
    expect: {error: unknown_profile, requests: 0}
