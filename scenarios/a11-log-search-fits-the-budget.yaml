title: "A11: context lines cannot push a log search over the budget"
report: reports/field-report.md
steps:
  # The budget is checked on every step. That the demo's logs overflow it is locked by the snapshot.
  - call: search_logs
    args: {query: error, max_results: 50, context_lines: 5}
