title: A customer is there twice
report: reports/2026-12-25-a-customer-is-there-twice.md
steps:
  - call: query_wms_entities
    args:
      entity_type: Customer
      filters:
        - field: Name
          value: masked-179bda4f129c
    known_failure: true
    expect:
      result:
        count: 2
