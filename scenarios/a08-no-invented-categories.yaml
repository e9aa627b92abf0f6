title: "A8: workflows have no categories, and none is invented"
report: reports/field-report.md
demo: {application: DemoYard}
steps:
  - call: list_workflow_categories
    expect:
      result: {items: [{workflows: {gt: 0}}]}
      contains: [no categories]
