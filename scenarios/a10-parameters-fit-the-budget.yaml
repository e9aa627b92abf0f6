title: "A10: system parameters come in pages that fit the budget"
report: reports/field-report.md
steps:
  - call: get_system_parameters
    expect:
      result: {truncated: true}
  - call: get_system_parameters
    args: {limit: 1000}
    expect:
      result: {truncated: true}
