title: The newest entries of a busy log are found to the microsecond, wherever they were written
steps:
  - call: read_recent_logs
    args: {file: carries.log, count: 1, offset: 0, profile: simulated}
    expect: {result: {items: [{level: info}]}, contains: [Lead 3600000000]}
  - call: read_recent_logs
    args: {file: carries.log, count: 1, offset: 4}
    expect: {result: {items: [{level: info}]}, contains: [Lead 600000000]}
  - call: read_recent_logs
    args: {file: carries.log, count: 1, offset: 8}
    expect: {result: {items: [{level: info}]}, contains: [Lead 60000000]}
  - call: read_recent_logs
    args: {file: carries.log, count: 1, offset: 12}
    expect: {result: {items: [{level: info}]}, contains: [Lead 10000000]}
  - call: read_recent_logs
    args: {file: carries.log, count: 1, offset: 16}
    expect: {result: {items: [{level: info}]}, contains: [Lead 1000000]}
  - call: read_recent_logs
    args: {file: carries.log, count: 1, offset: 20}
    expect: {result: {items: [{level: info}]}, contains: [Lead 100000]}
  - call: read_recent_logs
    args: {file: carries.log, count: 1, offset: 24}
    expect: {result: {items: [{level: info}]}, contains: [Lead 10000]}
  - call: read_recent_logs
    args: {file: carries.log, count: 1, offset: 28}
    expect: {result: {items: [{level: info}]}, contains: [Lead 1000]}
  - call: read_recent_logs
    args: {file: carries.log, count: 1, offset: 32}
    expect: {result: {items: [{level: info}]}, contains: [Lead 100]}
  - call: read_recent_logs
    args: {file: carries.log, count: 1, offset: 36}
    expect: {result: {items: [{level: info}]}, contains: [Lead 10]}
  - call: read_recent_logs
    args: {file: carries.log, count: 1, offset: 40}
    expect: {result: {items: [{level: info}]}, contains: [Lead 1]}
  - call: search_logs
    args: {file: carries.log, query: INFO, max_results: 2, context_lines: 0}
    expect: {result: {items: [{line: 301}, {line: 304}], total: 544}}
  - call: read_recent_logs
    args: {file: shapes.log, count: 6}
    expect: {contains: [Move last, at Belt.Run(), Move ahead, Move 599, Move 598]}
  - call: search_logs
    args: {file: shapes.log, query: Move, max_results: 4, context_lines: 0}
    expect: {result: {items: [{line: 102}, {line: 205}, {line: 603}, {line: 602}], total: 600}}
  - call: search_logs
    args:
      file: shapes.log
      query: Move
      since: '2026-08-24T08:59:59.5+02:00'
      until: '2026-08-24T09:00:00.5+02:00'
      context_lines: 0
    expect: {result: {items: [{line: 304}, {line: 303}], total: 2}}
  - call: read_recent_logs
    args: {file: halves.log, count: 3}
    expect: {contains: [Move at night, Move at ten, Move 599]}
  - call: search_logs
    args: {file: halves.log, query: Move, since: '2026-08-24T09:09:59', context_lines: 0}
    expect: {result: {items: [{line: 51}, {line: 61}, {line: 600}], total: 3}}
  - call: read_recent_logs
    args: {file: backwards.log, count: 2}
    expect: {contains: [Move 599, Move 598]}
  - call: search_logs
    args: {file: backwards.log, query: Move, max_results: 2, context_lines: 0}
    expect: {result: {items: [{line: 1}, {line: 2}]}}
  - call: read_recent_logs
    args: {file: offsets.log, count: 1}
    expect: {contains: [Move abroad]}
  - call: read_recent_logs
    args: {count: 1}
    expect: {contains: [Move at night]}
