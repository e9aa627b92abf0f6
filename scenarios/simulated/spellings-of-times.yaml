title: Times are read however they are spelt, and a guess at the order of a date is told
steps:
  - call: read_recent_logs
    args: {file: stamps.log, profile: simulated}
    expect:
      result:
        items:
          - {time: '1969-01-16T09:00:00.000000+00:00'}
          - {time: '2025-12-08T09:00:00.000000+00:00'}
          - {time: '2026-05-01T09:00:00.000000+00:00'}
          - {time: '2026-05-05T21:00:00.000000+00:00'}
          - {time: '2026-05-11T09:00:00.000000+05:00'}
          - {time: '2026-05-12T09:00:00.000000-03:00'}
          - {time: '2026-05-13T12:00:00.000000+00:00'}
          - {time: '2026-08-07T09:00:00.000000+00:00'}
          - {time: '2068-01-15T09:00:00.000000+00:00'}
        count: 17
  - call: read_recent_logs
    args: {file: a-day-off.log, count: 5}
    expect: {result: {items: [{time: '2026-08-23T09:00:00.000000+00:00'}], warnings: []}}
  - call: read_recent_logs
    args: {file: both-ways.log, count: 5}
    expect: {result: {items: [{time: '2026-05-05T09:00:00.000000+00:00'}], warnings: []}}
  - call: read_recent_logs
    args: {file: short-day.log, count: 5}
    expect: {result: {items: [{time: '2026-04-03T09:00:00.000000+00:00'}]}, contains: [ambiguous]}
  - call: read_recent_logs
    args: {file: under-a-year.log, count: 5}
    expect: {result: {items: [{time: '2026-03-03T09:00:00.000000+00:00'}], warnings: []}}
  - call: read_recent_logs
    args: {file: a-year.log, count: 5}
    expect: {result: {items: [{time: '2004-03-26T09:00:00.000000+00:00'}], warnings: []}}
  - call: read_recent_logs
    args: {file: tomorrow.log, count: 5}
    expect: {result: {items: [{time: '2026-08-25T09:00:00.000000+00:00'}], warnings: []}}
  - call: read_recent_logs
    args: {file: in-two-days.log, count: 5}
    expect: {result: {items: [{time: '2026-08-26T09:00:00.000000+00:00'}], warnings: []}}
  - call: read_recent_logs
    args: {file: two-days-ago.log, count: 5}
    expect: {result: {items: [{time: '2022-08-26T09:00:00.000000+00:00'}]}}
  - call: read_recent_logs
    args: {file: damaged.log, count: 5}
    expect: {result: {items: [{time: '2026-03-04T09:00:00.000000+00:00'}, {time: '2026-03-15T09:00:00.000000+00:00'}]}}
  - call: read_recent_logs
    args: {file: in-the-middle.log, count: 5}
    expect: {result: {items: [{time: '2026-04-03T09:00:00.000000+00:00'}], warnings: []}}
  - call: read_recent_logs
    args: {file: stated-day.log, count: 5}
    expect: {result: {items: [{time: '2026-04-03T09:00:00.000000+00:00'}], warnings: []}}
  - call: read_recent_logs
    args: {file: stated-month.log, count: 5}
    expect: {result: {items: [{time: '2026-03-04T09:00:00.000000+00:00'}], warnings: []}}
  - call: read_recent_logs
    args: {file: stated-year.log, count: 5}
    expect: {result: {items: [{time: '2003-04-26T09:00:00.000000+00:00'}], warnings: []}}
