title: "A2: Alias stays Alias, and Aliases is refused"
report: reports/field-report.md
steps:
  - call: query_wms_entities
    args: {entity_type: Alias, limit: 3}
    expect:
      result: {table_name: Alias}
      sent: [Context.Alias.]
  - call: query_wms_entities
    args: {entity_type: Aliases}
    expect:
      error: unknown_entity
      result: {error: {suggestions: [Alias]}}
      requests: 0
