title: A time with an offset is restated for the clock that each field keeps
steps:
  - call: query_wms_entities
    note: That is midnight in Madrid.
    args: {entity_type: Local, filters: [{field: At, op: ge, value: "2026-08-23T22:00:00Z"}], profile: simulated}
    expect: {result: {items: [{Id: 2}, {Id: 3}, {Id: 4}], total: 3, warnings: []}}
  - call: count_wms_entities
    args: {entity_type: Named, filters: [{field: AtUtc, op: ge, value: "2026-08-24T02:00:00+02:00"}]}
    expect: {result: {total: 3, warnings: []}}
  - call: count_wms_entities
    args: {entity_type: Zulu, filters: [{field: At, op: lt, value: "2026-08-24T02:00:00+02:00"}]}
    expect: {result: {total: 1, warnings: []}}
  - call: count_wms_entities
    args: {entity_type: Shown, filters: [{field: At, value: "2026-08-24T07:15:00Z"}]}
    expect: {result: {total: 1, warnings: []}}
  - call: count_wms_entities
    note: A time without an offset is local.
    args: {entity_type: Instant, filters: [{field: At, value: "2026-08-24T09:15:00"}]}
    expect: {result: {total: 1, warnings: []}}
  - call: count_wms_entities
    args: {entity_type: Instant, filters: [{field: At, value: "2026-08-24"}]}
    expect: {result: {total: 2}}
  - call: count_wms_entities
    args: {entity_type: Instant, filters: [{field: At, op: ne, value: "2026-08-24"}]}
    expect: {result: {total: 3}}
  - call: count_wms_entities
    args: {entity_type: Instant, filters: [{field: At, op: gt, value: "2026-08-24"}]}
    expect: {result: {total: 1}}
  - call: count_wms_entities
    args: {entity_type: Instant, filters: [{field: At, value: ["2026-08-23", "2026-08-25T00:30:00+02:00", null]}]}
    expect: {result: {total: 3}}
  - call: count_wms_entities
    args: {entity_type: Local, filters: [{field: At, op: lt, value: "2026-08-24T07:15:00.0000001Z"}]}
    expect: {result: {total: 3}, sent: "new DateTime(639231597000000001)"}
  - call: count_wms_entities
    args: {entity_type: Night, filters: [{field: At, op: lt, value: "2026-10-25T00:45:00Z"}]}
    expect: {result: {total: 2}, contains: cannot tell the two apart}
  - call: count_wms_entities
    args: {entity_type: Unreadable, filters: [{field: At, op: ge, value: "2026-08-23T22:00:00Z"}]}
    expect: {result: {total: 3}, contains: No row could be read}
  - call: analyze_graph
    args:
      analysis: pagerank
      flow: {entity_type: Local, from_field: Origin, to_field: Destination}
      since: "2026-08-23T22:00:00Z"
      until: "2026-08-24"
    expect: {result: {rows: 2}, contains: 1 of 5 rows have no time}
  - call: analyze_graph
    args:
      analysis: pagerank
      flow: {entity_type: Instant, from_field: Origin, to_field: Destination}
      since: "2026-08-24"
      until: "2026-08-24"
    expect: {result: {rows: 2}}
  - call: analyze_graph
    args:
      analysis: pagerank
      flow: {entity_type: Night, from_field: Origin, to_field: Destination}
      since: "2026-10-25T00:15:00Z"
    expect: {result: {rows: 2}, contains: may be counted on the wrong side}
  - call: analyze_graph
    args:
      analysis: compare_periods
      flow: {entity_type: Zulu, from_field: Origin, to_field: Destination}
      since: "2026-08-24T02:00"
      until: "2026-08-24T20:00"
      baseline_until: "2026-08-24T08:00"
    expect: {result: {baseline: {rows: 1}, after: {rows: 1}}}
