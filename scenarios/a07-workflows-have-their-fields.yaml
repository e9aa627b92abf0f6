title: "A7: workflows come with the lower-case keys that the dictionary sends"
report: reports/field-report.md
steps:
  - call: search_workflows
    expect:
      result: {count: 50, items: [{applicationName: EasyWMS}]}
      contains: ['"id":', '"name":', '"version":']
