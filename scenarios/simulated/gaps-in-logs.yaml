title: Silence counts only in the time that a log covers
steps:
  - call: summarize_logs
    args: {baseline_until: '2026-08-24T08:00:00.000000', limit: 100, profile: simulated}
    expect:
      result: {items: [{codes: [Fault 15], trend: unclear}, {codes: [Fault 12], trend: unclear}]}
      contains: [its logs stop early, it is in several logs, its logs are busier]
  - call: summarize_logs
    note: Only one of these two logs gets halfway to the end of the others.
    args:
      baseline_until: '2026-08-24T08:00:00.000000'
      limit: 100
      until: '2026-08-24T09:00:00.000000'
      query: Fault 1
    expect: {result: {items: [{codes: [Fault 12], trend: unclear}, {codes: [Fault 11], trend: gone}]}}
  - call: summarize_logs
    args:
      baseline_until: '2026-08-24T08:00:00.000000'
      limit: 100
      since: 2026-08-24T07:40
      until: 2026-08-24T08:20
      query: Fault [23]
      regex: true
    expect: {result: {items: [{codes: [Fault 21], trend: unclear}]}}
