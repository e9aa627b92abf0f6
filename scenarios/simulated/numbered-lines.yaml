title: A line's number means a row only together with its order
steps:
  - call: trace_code
    note: Neither a count of orders nor another system's id is a link.
    args: {code: PICK-1, entity_type: Pick, profile: simulated}
    expect:
      result: {items: [{entity: OutboundOrderLine, row: {Id: 11}}, {entity: Lot, row: {Id: 61}}]}
      items: {none: {row: {Code: ORD-2}}}
  - call: trace_code
    args: {code: ORD-1, entity_type: OutboundOrder}
    expect:
      result: {items: [{entity: OutboundOrderLine, row: {Id: 11}}, {entity: Short, row: {Code: SHORT-1}}]}
      items: {none: {row: {Code: PICK-2}}}
      contains: Short.OutboundOrder
  - call: trace_code
    note: Its names leave doubt, which the values settle.
    args: {code: COMP-1, entity_type: Complaint, depth: 1}
    expect: {result: {items: [{entity: OutboundOrder, row: {Code: ORD-1}}, {entity: Product, row: {Code: BOLT}}]}}
  - call: trace_code
    note: The only stop 2 is on another route.
    args: {code: DROP-1, entity_type: Drop, depth: 1}
    expect: {items: {none: {entity: Stop}}}
  - call: trace_code
    note: 0 and -1 stand for none.
    args: {code: DROP-2, entity_type: Drop, depth: 1}
    expect: {result: {total: 1}, not_contains: was not found}
