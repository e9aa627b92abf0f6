title: On PostgreSQL, a query gets past JSON columns, times in UTC and enumerations that are stored as text
steps:
  - call: search_wms_data
    note: The error for the JSON column names no field, so halves of the fields are tried.
    args: {entity_type: Product, query: bolt, profile: simulated}
    expect:
      result: {items: [{Code: BOLT}, {Code: NUT}], total: 2, truncated: true}
      contains: [Products.Extra was not searched, Products.Label was not searched]
  - call: search_wms_data
    note: No field would be left.
    args: {entity_type: Blob, query: bolt}
    expect: {error: http_error, contains: another type than its metadata gives}
  - call: query_wms_entities
    args: {entity_type: Note, filters: [{field: Page, op: gt, value: 0}]}
    expect: {result: {items: [{Author: ana}, {Author: bo}]}, contains: cannot sort by Notes.Extra}
  - call: count_wms_entities
    args: {entity_type: Visit, filters: [{field: SeenAt, op: gt, value: "2026-08-24T09:00:00"}]}
    expect: {result: {total: 2}, sent: DateTimeKind.Utc}
  - call: query_wms_entities
    note: One column needs a time in UTC, and the other refuses it.
    args:
      entity_type: Visit
      filters: [{field: SeenAt, op: gt, value: "2026-08-24T09:00:00"}, {field: DueAt, op: lt, value: "2026-08-26"}]
    expect: {result: {items: [{Id: 3}], total: 1}}
  - call: count_wms_entities
    args: {entity_type: Visit, filters: [{field: SeenAt, op: lt, value: "2026-08-24T11:00:00+02:00"}]}
    expect: {result: {total: 1}}
  - call: count_wms_entities
    args: {entity_type: Task, filters: [{field: Status, value: Working}]}
    expect: {result: {total: 2}}
  - call: count_wms_entities
    args: {entity_type: Task, filters: [{field: Status, value: 1}]}
    expect: {error: invalid_argument, contains: "rows show: Closed, Open, Working"}
