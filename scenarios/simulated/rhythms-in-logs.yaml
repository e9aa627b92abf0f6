title: A trend allows for past storms, daily rhythms, and logs that cover different times
steps:
  - call: summarize_logs
    args: {baseline_until: "2026-08-24T08:00", profile: simulated}
    expect:
      result:
        items:
          - {pattern: Scale is new, trend: new}
          - {pattern: Every morning, trend: stable}
          - {pattern: Jam has stopped, trend: gone}
      contains: [leaving aside one storm, it came in one burst]
  - call: summarize_logs
    args: {baseline_until: "2026-08-24T10:00:00+02:00", since: today, file: host.log}
    expect: {result: {items: [{pattern: Storm and then a rise, trend: rising}]}}
