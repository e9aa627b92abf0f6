title: A flow goes by the one date that says when its rows happened
steps:
  - call: analyze_graph
    note: Termin is in the future, and an expiry is no event.
    args:
      analysis: compare_periods
      flow: {entity_type: Move, from_field: Origin, to_field: Destination}
      baseline_until: "2026-08-21T21:00"
      profile: simulated
    expect:
      result: {time_field: Zeit, items: [{target: B, trend: new}], baseline: {rows: 20}, after: {rows: 20}}
      contains: [1 of 43 rows have no time, 2 rows have a placeholder]
  - call: analyze_graph
    args:
      analysis: compare_periods
      flow: {entity_type: Rush, from_field: Origin, to_field: Destination}
      baseline_until: "2026-08-24T11:00"
    expect: {contains: The flow as a whole is rising}
  - call: analyze_graph
    args:
      analysis: compare_periods
      flow: {entity_type: Rush, from_field: Origin, to_field: Destination}
      baseline_until: "2026-08-23"
    expect: {contains: The baseline has no row}
  - call: analyze_graph
    args:
      analysis: compare_periods
      flow: {entity_type: Rush, from_field: Origin, to_field: Destination}
      baseline_until: "2026-08-24T13:00"
    expect: {contains: The period after baseline_until has no row}
  - call: analyze_graph
    args:
      analysis: pagerank
      flow: {entity_type: Pick, from_field: Origin, to_field: Destination}
      since: "2026-08-23"
    expect: {error: invalid_argument, contains: "The dates of Picks: StartedAt, EndedAt"}
  - call: analyze_graph
    args: {analysis: pagerank, flow: {entity_type: Lot, from_field: Origin, to_field: Destination}, since: "2026-08-23"}
    expect: {result: {rows: 1}, contains: does not say when they happened}
  - call: analyze_graph
    args:
      analysis: pagerank
      flow: {entity_type: Link, from_field: Origin, to_field: Destination}
      since: "2026-08-23"
    expect: {error: invalid_argument, contains: No field of Links is known to be a date}
