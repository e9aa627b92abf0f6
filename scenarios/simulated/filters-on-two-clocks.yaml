title: Where only the rows' zone is known, a time without an offset is on that clock
steps:
  - call: analyze_graph
    args:
      analysis: pagerank
      flow: {entity_type: Zulu, from_field: Origin, to_field: Destination}
      since: "2026-08-24T02:00"
      profile: simulated
    expect: {result: {rows: 3}}
  - call: analyze_graph
    args:
      analysis: pagerank
      flow: {entity_type: Instant, from_field: Origin, to_field: Destination}
      since: "2026-08-24T00:00"
    expect: {result: {rows: 3}}
