title: A conversation of 2026-12-29 at 21:38 UTC
steps:
  - call: query_wms_entities
    args:
      entity_type: Contact
  - call: count_wms_entities
    args:
      entity_type: Location
