title: A storm, a burst or a rhythm of its own is not taken for a trend
steps:
  - call: summarize_logs
    args:
      baseline_until: '2026-08-24T08:00:00.000000'
      limit: 100
      file: host.log
      since: 2026-08-23T22:00
      until: '2026-08-24T10:00:00.000000'
      profile: simulated
    expect:
      result:
        items:
          - {codes: [Fault 22], trend: rising}
          - {codes: [Fault 21], trend: unclear}
          - {codes: [Fault 11], trend: unclear}
          - {codes: [Fault 52], trend: unclear}
          - {codes: [Fault 45], trend: gone}
          - {codes: [Fault 51], trend: gone}
  - call: summarize_logs
    args: {baseline_until: '2026-08-24T08:00:00.000000', limit: 100, file: young.log, since: '2026-08-24T07:00'}
    expect:
      result:
        items:
          - {codes: [Fault 64], trend: new}
          - {codes: [Fault 63], trend: unclear}
          - {codes: [Fault 61], trend: unclear}
          - {codes: [Fault 62], trend: falling}
  - call: summarize_logs
    args: {baseline_until: '2026-08-24T08:00:00.000000', limit: 100, file: weekly.log}
    expect: {result: {items: [{codes: [Fault 73], trend: rising}, {codes: [Fault 71], trend: stable}]}}
