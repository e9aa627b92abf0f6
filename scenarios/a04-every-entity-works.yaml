title: "A4: every entity that the Metadata API lists works, from one cached list"
report: reports/field-report.md
steps:
  - call: get_entity_metadata
    expect:
      contains: [ContainerTypes, ItemGroup, StockItem]
      requests: 1
  - call: count_wms_entities
    args: {entity_type: ContainerType}
    expect:
      result: {table_name: ContainerTypes}
      sent: [Context.ContainerTypes]
      requests: 1
  - call: query_wms_entities
    args: {entity_type: ItemGroup, limit: 3}
  - call: query_wms_entities
    args: {entity_type: StockItem, limit: 3}
