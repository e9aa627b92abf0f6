title: Recorded on a dump
steps:
  - call: query_wms_entities
    args: {entity_type: Contact, limit: 3}
