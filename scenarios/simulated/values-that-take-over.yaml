title: A fault has changed if another value takes over from a steady one
steps:
  - call: summarize_logs
    args: {baseline_until: '2026-08-24T08:00:00.000000', limit: 100, profile: simulated}
    expect:
      result:
        items:
          - {codes: [Fault 22], trend: changed}
          - {codes: [Fault 24], trend: changed}
          - {codes: [Fault 17], trend: changed}
          - {codes: [Fault 15], trend: changed}
          - {codes: [Fault 23], trend: stable}
          - {codes: [Fault 18], trend: stable}
          - {codes: [Fault 16], trend: stable}
