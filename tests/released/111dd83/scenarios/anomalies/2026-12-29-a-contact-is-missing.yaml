title: A contact is missing
report: reports/2026-12-29-a-contact-is-missing.md
steps:
  - call: query_wms_entities
    args:
      entity_type: Contact
    known_failure: true
    expect:
      result:
        total: 4
