title: Each ERP message is an event of its own
steps:
  - call: trace_code
    note: The order came and was worked on. The only finalization of the day is another order's.
    args: {code: SO-1, since: '2026-08-24', profile: simulated}
    expect:
      result:
        timeline:
          - {time: '2026-08-24T06:00:00.000000+02:00', message: SOR ShippingOrder}
          - {row: OutboundOrder SO-1, field: CreatedAt}
          - {message: SOC ShippingOrderStatusChange, status: Released}
          - {message: SOC ShippingOrderStatusChange, status: Working}
          - {level: error}
        timeline_total: 5
        truncated: false
      contains: [also_in]
      not_contains: [SOF, Closed]
  - call: trace_code
    note: The empty file of the day before could have been about any order.
    args: {code: SO-10}
    expect:
      result: {timeline: [{status: Closed}, {message: SOF ShippingOrderFinalization}], truncated: true}
      contains: [SOF0120260823100000000.xml]
  - call: search_logs
    args: {query: Status=Working}
    expect: {result: {items: [{file: out/SOC0120260824080000000.xml, line: null}], total: 1}}
  - call: summarize_logs
    args: {file: ERP messages}
    expect: {result: {items: [{pattern: SOF it is empty, count: 1}], total: 1}}
  - call: read_recent_logs
    args: {file: SOC0120260824080000000.xml}
    expect: {result: {total: 2}}
  - call: list_log_files
    expect: {result: {items: [{file: ERP messages}, {file: wms.log}], total: 2}}
