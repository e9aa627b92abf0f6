title: Two calls show why an order is not shipping, and one where a container went
steps:
  # Both questions are in one scenario because each cassette that reads the logs holds a copy of them.
  - call: trace_code
    note: Why is order SO-1042 not shipping?
    args: {code: SO-1042, profile: demo}
    expect:
      result:
        items:
          - {entity: OutboundOrder, depth: 0, row: {Status: Picking}}
          - {entity: Task, link: its OutboundOrderCode points to OutboundOrder SO-1042 (inferred), row: {Code: T-5042, Status: Error}}
          - {entity: Location, link: LocationCode of Task T-5042 points to it (inferred), row: {Code: A-03-02, IsLocked: true}}
        timeline:
          - {row: Location A-03-02, field: LockedAt}
          - {message: SOR ShippingOrder}
          - {message: SOC ShippingOrderStatusChange, status: Working}
          - {level: error, count: 83}
        # Every entity was searched for related rows, and only the likeliest for another row with this code.
        not_searched: [{count: 191}]
        truncated: true
        total: null
        warnings: []
      contains: [locked by supervisor01, location A-03-02 is locked, ALLOW_PICKING_FROM_LOCKED_LOCATION is false]
  - call: query_wms_entities
    args: {entity_type: Parameter, filters: [{field: Code, value: ALLOW_PICKING_FROM_LOCKED_LOCATION}]}
    expect:
      result: {items: [{DefaultValue: "false"}]}
  - call: trace_code
    note: Where did this container go yesterday?
    args: {code: c-00077, entity_type: Container, depth: 1, since: yesterday, until: 2026-08-23, profile: demo}
    expect:
      result:
        since: "2026-08-23T00:00:00"
        items:
          - {entity: Container, row: {Code: C-00077}}
          - {entity: Movement, row: {FromLocationCode: A-02-01, ToLocationCode: A-03-02, MovedBy: operator07}}
          - {entity: Movement, row: {FromLocationCode: A-01-02, ToLocationCode: A-02-01}}
          - {entity: Movement, row: {Type: Receipt, ToLocationCode: A-01-01}}
        timeline:
          - {time: "2026-08-23T16:32:50", row: Movement M-00900}
          - {level: warning, names_only_a_parent: true}
        timeline_total: 6
        not_searched: []
        warnings: []
  - call: trace_code
    note: Finding nothing is not a total of zero while some entities were not searched.
    args: {code: SO-9999}
    expect:
      result: {items: [], total: null}
      contains: [No row has the code 'SO-9999', it was looked for only in]
  - call: trace_code
    note: A place that many rows point to does not fit the budget.
    args: {code: A-02-01, entity_type: Location, depth: 1}
    expect:
      result: {truncated: true}
  - call: trace_code
    note: Filters choose among the rows that have a code, and say what they ruled out.
    args: {code: A-02-01, entity_type: Location, filters: [{field: WarehouseCode, value: BCN1}]}
    expect:
      result: {items: [], total: 0}
      contains: "passes the filters. Without them: Location A-02-01"
