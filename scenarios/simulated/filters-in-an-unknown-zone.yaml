title: With no zone in the profile, an answer that depends on one says so
steps:
  - call: count_wms_entities
    args: {entity_type: Local, filters: [{field: At, op: ge, value: "2026-08-23T22:00:00Z"}], profile: simulated}
    expect: {result: {total: 4}, contains: offset was not applied}
  - call: count_wms_entities
    args: {entity_type: Local, filters: [{field: At, op: ge, value: "2026-08-24T00:00:00+02:00"}]}
    expect: {result: {total: 3}, contains: offset was not applied}
  - call: count_wms_entities
    args: {entity_type: Shown, filters: [{field: At, op: ge, value: "2026-08-23T22:00:00Z"}]}
    expect: {result: {total: 3}, contains: as one row shows}
  - call: count_wms_entities
    note: The rows show that offset in winter.
    args: {entity_type: Shown, filters: [{field: At, op: ge, value: "2026-08-24T00:00:00+01:00"}]}
    expect: {result: {total: 3}, contains: by its clock as written}
  - call: count_wms_entities
    args: {entity_type: Shown, filters: [{field: At, op: ge, value: "2026-08-24T00:00:00+02:00"}]}
    expect: {result: {total: 3, warnings: []}}
  - call: count_wms_entities
    args: {entity_type: Instant, filters: [{field: At, value: "2026-08-24"}]}
    expect: {result: {total: 2}, contains: a day in UTC}
  - call: analyze_graph
    args:
      analysis: pagerank
      flow: {entity_type: Local, from_field: Origin, to_field: Destination}
      since: "2026-08-24T00:00:00+02:00"
    expect: {contains: may have been chosen by the wrong hours}
  - call: analyze_graph
    note: No row is near enough for the zone to matter.
    args:
      analysis: pagerank
      flow: {entity_type: Local, from_field: Origin, to_field: Destination}
      since: "2026-08-22T09:00:00Z"
    expect: {result: {rows: 4}, not_contains: wrong hours}
  - call: analyze_graph
    args:
      analysis: pagerank
      flow: {entity_type: Instant, from_field: Origin, to_field: Destination}
      since: "2026-08-24"
    expect: {result: {rows: 3}, contains: times without an offset were taken as}
