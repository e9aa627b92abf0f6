title: A log's silence counts only while it, its rolled copy or the full log beside it was being written
steps:
  - call: summarize_logs
    args: {baseline_until: "2026-08-24T08:00", profile: simulated}
    expect:
      result:
        items:
          - {pattern: Starts with its log, trend: unclear}
          - {pattern: Lasts, trend: stable}
          - {pattern: Ends with its log, trend: unclear}
          - {pattern: Alone, trend: unclear}
          - {pattern: Ends with a roll, trend: gone}
          - {pattern: Mended, trend: gone}
