title: A timeline is in the order of its instants, on the night that the clock goes back
steps:
  - call: trace_code
    args: {code: PAL-1, profile: simulated}
    expect:
      result:
        timeline:
          - {row: Pallet PAL-1}
          - {row: Seal 31}
          - {row: Movement 13}
          - {text: "2026-10-25 04:00:00,000 [1] INFO  Wms.Host - Wrapped PAL-1"}
          - {row: Scan 21}
          - {level: error}
      contains: [may be an hour later, Only the day is known of Count.CountedOn, Scale.Weigh(PAL-1)]
  - call: trace_code
    args: {code: PAL-1, entity_type: Pallet, depth: 1, since: "2026-10-25T01:15:00Z"}
    expect: {result: {timeline: [{row: Movement 13}]}, contains: may be on the wrong side}
