title: A group that keeps turns is gone once it misses three, and one that comes in bursts is not judged by a pause
steps:
  - call: summarize_logs
    args: {baseline_until: "2026-08-24T08:00", profile: simulated}
    expect:
      result:
        items:
          - {pattern: One spell, trend: rising}
          - {pattern: Paused before, trend: unclear}
          - {pattern: One burst, trend: unclear}
          - {pattern: Slow turns, trend: unclear}
          - {pattern: Five turns, trend: unclear}
          - {pattern: Six turns, trend: gone}
      contains: [too few bursts, it came in one burst, it comes in bursts]
