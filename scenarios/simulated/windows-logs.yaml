title: Entries of several lines from Windows and .NET have their times, levels and messages
steps:
  - call: summarize_logs
    args: {limit: 50, profile: simulated}
    expect:
      contains:
        - The printer is offline
        - A transaction was deadlocked
        - An account failed to log on
        - Disk <C> is full
        - The export stopped
        - Terminal lost
        - The level comes first
  - call: read_recent_logs
    args: {since: "2026-08-20", count: 200}
    expect:
      result:
        items:
          - {file: library.log, time: "2026-08-20T09:00:01.000000+00:00", level: error}
          - {file: trace.log, level: trace}
