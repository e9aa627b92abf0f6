title: The entities that were not searched come with the likeliest first
steps:
  - call: trace_code
    args: {code: NONE-1, entity_type: Aardvark, depth: 0, profile: simulated}
    expect:
      result: {not_searched: [{names: [Order, OrderLine, Bin, Tarea, Lote, Carrier, Zebra, OrderType, GizmoType]}]}
