title: A trend allows for a program that has more work or less, or that has stopped
steps:
  - call: summarize_logs
    args: {baseline_until: "2026-08-24T08:00", profile: simulated}
    expect:
      result:
        items:
          - {pattern: Beyond the work, trend: rising}
          - {pattern: Around a pause, trend: stable}
          - {pattern: Eased, trend: unclear}
          - {pattern: Cut off, trend: unclear}
          - {pattern: Mended, trend: gone}
      contains: [its logs are busier, its logs are quieter, its logs stop early]
