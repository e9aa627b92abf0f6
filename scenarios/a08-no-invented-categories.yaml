title: "A8: workflows have no categories, and none is invented"
report: reports/field-report.md
steps:
  - call: list_workflow_categories
    expect:
      result: {items: [{applicationName: EasyWMS}]}
      contains: [no categories]
