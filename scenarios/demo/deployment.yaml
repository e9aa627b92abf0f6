title: One call shows which error began after a deployment
steps:
  # The first line of the new error is like that of the old one. Its exception sets it apart.
  - call: summarize_logs
    args: {since: today, baseline_until: today 10:30, profile: demo}
    expect:
      result:
        items:
          - {trend: new, count: 11, baseline_count: 0, exception: System.NullReferenceException, search: {group: "570932813d"}}
          - {trend: stable, count: 23, baseline_count: 60}
          - {trend: gone, count: 0, baseline_count: 9}
        warnings: []
  - call: search_logs
    args: {query: NullReferenceException, group: "570932813d", max_results: 2}
    expect:
      result: {items: [{time: "2026-08-24T11:47:30.840000", level: error}], total: 11}
  - call: search_logs
    args: {file: "demo:json", query: failed, group: the new one}
    expect:
      error: invalid_argument
  - call: summarize_logs
    args: {baseline_until: 2026-08-01, limit: 1}
    expect:
      result: {items: [{trend: null}]}
      contains: [nothing before baseline_until]
  - call: summarize_logs
    args: {baseline_until: now, limit: 1}
    expect:
      result: {items: [{trend: null, count: 0}]}
      contains: [nothing after baseline_until]
  - call: summarize_logs
    args: {baseline_until: yesterday, limit: 2}
    expect:
      contains: [These logs start after baseline_until]
