title: A trend takes a change of half as much again, and more than chance explains
steps:
  - call: summarize_logs
    note: Fault 1412 has 4 entries before the deployment and 12 after it.
    args: {baseline_until: '2026-08-24T08:00:00.000000', limit: 100, file: even.log, profile: simulated}
    expect:
      result:
        items:
          - {codes: [Fault 1001], trend: new}
          - {codes: [Fault 1412], trend: rising}
          - {codes: [Fault 1411], trend: unclear}
          - {codes: [Fault 1801], trend: falling}
          - {codes: [Fault 1600], trend: gone}
  - call: summarize_logs
    args: {baseline_until: '2026-08-24T08:00:00.000000', limit: 100, file: late.log}
    expect:
      result:
        items:
          - {codes: [Fault 2010], trend: new}
          - {codes: [Fault 2001], trend: unclear}
          - {codes: [Fault 2612], trend: stable}
          - {codes: [Fault 2400], trend: gone}
  - call: summarize_logs
    args: {baseline_until: '2026-08-24T08:00:00.000000', limit: 100, file: early.log}
    expect:
      result:
        items:
          - {codes: [Fault 3001], trend: new}
          - {codes: [Fault 3205], trend: rising}
          - {codes: [Fault 3900], trend: gone}
  - call: summarize_logs
    note: An hour of baseline makes one entry news, and a minute less does not.
    args:
      baseline_until: '2026-08-24T08:00:00.000000'
      since: 2026-08-24T07:00
      until: '2026-08-24T09:00:00.000000'
      query: Fault 1001
    expect: {result: {items: [{codes: [Fault 1001], trend: new}]}}
  - call: summarize_logs
    args:
      baseline_until: '2026-08-24T08:00:00.000000'
      since: 2026-08-24T07:01
      until: '2026-08-24T09:00:00.000000'
      query: Fault 1001
    expect: {result: {items: [{codes: [Fault 1001], trend: unclear}]}}
  - call: summarize_logs
    args: {baseline_until: '2026-08-24T10:00', query: Fault 1001}
    expect: {contains: [nothing after baseline_until]}
  - call: summarize_logs
    args: {baseline_until: '2026-08-24T05:59', query: Fault 1001, file: even.log}
    expect: {contains: [nothing before baseline_until]}
  - call: summarize_logs
    args: {baseline_until: '2026-08-24T08:00:00.000000', file: even.log, limit: 2, offset: 21}
    expect: {result: {count: 2, total: 24, next_offset: 23}}
