title: A group that keeps its rate has changed if it is about another device, and not if a quantity moves
steps:
  - call: summarize_logs
    args: {baseline_until: "2026-08-24T08:00", profile: simulated}
    expect:
      result:
        items:
          - {pattern: Slow by <*> ms, trend: slower, duration: {p50: 20, baseline_p50: 10}}
          - {pattern: Jam at lift <*>, trend: changed}
          - {pattern: Ice at dock <*>, trend: stable}
          - {pattern: Late wave <*>, trend: stable}
          - {pattern: Lost in process <*>, trend: stable}
