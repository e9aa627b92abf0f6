title: A small budget keeps trouble, then dates, and gives up first what only a parent did
steps:
  - call: trace_code
    args: {code: PAL-1, entity_type: Pallet, depth: 1, since: '2026-08-24T01:00', profile: simulated}
    expect:
      result: {timeline: [&id001 {time: {ge: '2026-08-24T01:00:00+00:00', lt: '2026-08-24T02:00:00+00:00'}}, *id001]}
  - call: trace_code
    args: {code: PAL-1, entity_type: Pallet, depth: 1, since: '2026-08-24T02:00'}
    expect:
      result: {timeline: [&id001 {time: {ge: '2026-08-24T02:00:00+00:00', lt: '2026-08-24T03:00:00+00:00'}}, *id001]}
  - call: trace_code
    args: {code: PAL-1, entity_type: Pallet, depth: 1, since: '2026-08-24T03:00'}
    expect:
      result: {timeline: [&id001 {time: {ge: '2026-08-24T03:00:00+00:00', lt: '2026-08-24T04:00:00+00:00'}}, *id001]}
  - call: trace_code
    args: {code: PAL-1, entity_type: Pallet, depth: 1, since: '2026-08-24T04:00'}
    expect:
      result: {timeline: [&id001 {time: {ge: '2026-08-24T04:00:00+00:00', lt: '2026-08-24T05:00:00+00:00'}}, *id001]}
  - call: trace_code
    args: {code: PAL-1, entity_type: Pallet, depth: 1, since: '2026-08-24T05:00'}
    expect:
      result: {timeline: [&id001 {time: {ge: '2026-08-24T05:00:00+00:00', lt: '2026-08-24T06:00:00+00:00'}}, *id001]}
  - call: trace_code
    args: {code: PAL-1, entity_type: Pallet, depth: 1, since: '2026-08-24T06:00'}
    expect:
      result: {timeline: [&id001 {time: {ge: '2026-08-24T06:00:00+00:00', lt: '2026-08-24T07:00:00+00:00'}}, *id001]}
