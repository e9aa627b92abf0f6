title: System parameters are found by every word, in their overrides too
steps:
  - call: get_system_parameters
    args: {query: WHETHER lyo1, limit: 2, offset: 1, profile: demo}
    expect:
      result:
        items:
          - {Code: KITTING_AUTO_START, overrides: [{WarehouseCode: LYO1, Value: "false"}]}
          - {Code: SHIPPING_AUTO_CLOSE}
        total: 4
        next_offset: 3
  - call: get_system_parameters
    args: {query: no such words}
    expect:
      result: {total: 0}
      contains: [No parameter holds every word]
