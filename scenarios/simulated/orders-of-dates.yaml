title: The order of a date's numbers is learnt from the file, and a guess is named
steps:
  - call: read_recent_logs
    args: {since: "1969-01-01", count: 50, profile: simulated}
    expect:
      result:
        items:
          - {file: in-a-row.log, time: "2025-03-04T09:00:00.000000+00:00"}
          - {file: named-2026-03-04.log, time: "2026-03-04T09:00:00.000000+00:00"}
          - {file: dotted.log, time: "2026-04-03T09:00:00.000000+00:00"}
          - {file: yesterday.log, time: "2026-08-23T09:00:00.000000+00:00"}
        total: 25
      contains: ["dashed.log, slashed.log", read year first]
