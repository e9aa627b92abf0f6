title: Fields, filters, orders and groups follow links, and never choose among rows that share a code
steps:
  - call: get_entity_schema
    args: {entity_type: Zone, statistics: true}
    expect:
      result:
        rows: 2
        items: [{name: Id, type: Int32, key: true}]
        links:
          to: [{name: Warehouse, inferred: true}]
          from: [{entity: Location, name: Zone}]
  - call: get_entity_schema
    args: {entity_type: Location, statistics: true, offset: 4, limit: 1}
    expect:
      result: {items: [{name: Status, values: [{value: Blocked, count: 1}]}]}
  # The key decides, or else the code in the pallet's own warehouse. A pallet whose link leads nowhere stays.
  - call: query_wms_entities
    args:
      entity_type: Pallet
      fields: [Code, Location.Status, location.zone.code]
      filters: [{field: Location.Level, op: ne, value: 0}]
      order_by: [Location.Level desc]
    expect:
      result:
        total: 5
        items:
          - {Code: BY-CODE, Location.Status: Blocked, location.zone.code: DRY}
          - {Code: BY-KEY, Location.Status: Open, location.zone.code: COLD}
          - {Code: DANGLING, Location.Status: null, location.zone.code: null}
  - call: count_wms_entities
    args: {entity_type: Location, group_by: [Warehouse.Code], limit: 1}
    expect:
      result: {items: [{Warehouse.Code: MAD1, count: 2}], rows: 3, next_offset: 1}
  - call: count_wms_entities
    args: {entity_type: Location, group_by: [Warehouse.Code], offset: 1}
    expect:
      result: {items: [{Warehouse.Code: LYO1, count: 1}], rows: 3, total: 2}
  # One movement does not say to which warehouse's A-01 it went.
  - call: count_wms_entities
    args: {entity_type: Movement, filters: [{field: ToLocation.Level, value: 1}]}
    expect:
      result: {total: null, truncated: true}
      contains: [could mean several rows of Location]
  - call: count_wms_entities
    args: {entity_type: Movement, group_by: [Location.Code]}
    expect:
      error: unknown_field
      contains: ["Name one: FromLocation, ToLocation"]
