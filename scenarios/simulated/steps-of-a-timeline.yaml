title: A timeline takes the shortest step that gives at most 48 buckets
steps:
  - call: summarize_logs
    args: {since: '2026-08-24T00:00', until: '2026-08-24T00:47', profile: simulated}
    expect: {result: {timeline: {step: 1m}}}
  - call: summarize_logs
    args: {since: '2026-08-24T00:00', until: '2026-08-24T00:48'}
    expect: {result: {timeline: {step: 2m}}}
  - call: summarize_logs
    args: {since: '2026-08-24T00:00', until: '2026-08-24T01:36'}
    expect: {result: {timeline: {step: 5m}}}
  - call: summarize_logs
    args: {since: '2026-08-24T00:00', until: '2026-08-24T04:00'}
    expect: {result: {timeline: {step: 10m}}}
  - call: summarize_logs
    args: {since: '2026-08-24T00:00', until: '2026-08-24T08:00'}
    expect: {result: {timeline: {step: 15m}}}
  - call: summarize_logs
    args: {since: '2026-08-23T17:29'}
    expect: {result: {timeline: {step: 30m}}}
  - call: summarize_logs
    args: {since: '2026-08-22T19:53'}
    expect: {result: {timeline: {step: 1h}}}
  - call: summarize_logs
    args: {since: '2026-08-21T07:53'}
    expect: {result: {timeline: {step: 2h}}}
  - call: summarize_logs
    args: {since: '2026-08-19T07:53'}
    expect: {result: {timeline: {step: 3h}}}
  - call: summarize_logs
    args: {since: '2026-08-14T07:53'}
    expect: {result: {timeline: {step: 6h}}}
  - call: summarize_logs
    args: {since: '2026-08-04T07:53'}
    expect: {result: {timeline: {step: 12h}}}
  - call: summarize_logs
    args: {since: '2026-07-15T07:53'}
    expect: {result: {timeline: {step: 1d}}}
  - call: summarize_logs
    args: {since: '2026-05-26T07:53'}
    expect: {result: {timeline: {step: 2d}}}
  - call: summarize_logs
    args: {since: '2025-10-28T07:53'}
    expect: {result: {timeline: {step: 7d}}}
  - call: summarize_logs
    args: {since: '2025-09-13T07:53'}
    expect: {result: {timeline: {step: 30d}}}
