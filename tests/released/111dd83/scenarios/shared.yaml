title: Recorded for each customer
steps:
  - call: count_wms_entities
    args: {entity_type: Product}
