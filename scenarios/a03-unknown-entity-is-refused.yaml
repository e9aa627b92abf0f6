title: "A3: an unknown entity is refused before any query"
report: reports/field-report.md
steps:
  - call: get_entity_metadata
    args: {entity_type: Product}
  - call: query_wms_entities
    args: {entity_type: Item}
    expect:
      error: unknown_entity
      contains: [not in the Reading model, ItemGroup, StockItem, get_entity_metadata]
      requests: 0
