title: System parameters are found by every word, in their overrides too
steps:
  - call: get_system_parameters
    args: {query: Locked lyo1, profile: demo}
    expect:
      result:
        items:
          - {Code: ALLOW_PICKING_FROM_LOCKED_LOCATION, DefaultValue: "false", overrides: [{WarehouseCode: LYO1, Value: "true"}]}
        total: 1
        truncated: false
        hint: null
  - call: get_system_parameters
    args: {query: yard_auto, limit: 1, offset: 1}
    expect:
      result: {items: [{Code: YARD_AUTO_START}], total: 2, next_offset: null}
