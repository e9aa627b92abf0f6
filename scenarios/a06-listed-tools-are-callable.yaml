title: "A6: the tools that prefix routing lost are callable"
report: reports/field-report.md
steps:
  - call: get_entity_metadata
    args: {entity_type: Container}
    expect:
      result: {items: [{name: Container, table_name: Containers}]}
  - call: list_log_files
