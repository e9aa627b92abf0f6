title: Lines keep their numbers, entries and neighbours where one block of a log ends
steps:
  - call: search_logs
    args: {query: Step4097, context_lines: 3, profile: simulated}
    expect: {result: {items: [{line: 4097, level: error, time: '2026-08-24T04:33:00.000000+00:00'}], total: 1}}
  - call: search_logs
    args: {query: Step4096, level: error, context_lines: 1}
    expect: {result: {items: [{line: 4096}], total: 1}}
  - call: search_logs
    args: {query: 'Move 409[59]', regex: true}
    expect: {result: {items: [{line: 4099}, {line: 4095}], total: 2}}
  - call: search_logs
    args: {query: Move, max_results: 2, context_lines: 0}
    expect: {result: {items: [{line: 4400}, {line: 4399}], total: 4396}}
  - call: search_logs
    args: {query: Move, max_results: 2, offset: 300, context_lines: 0}
    expect: {result: {items: [{line: 4099}, {line: 4095}]}}
  - call: search_logs
    args: {query: Move, since: '2026-08-24T04:33:00', until: '2026-08-24T04:40:00', max_results: 1}
    expect: {result: {items: [{line: 4200}], total: 103}}
  - call: search_logs
    args: {query: Move, since: '2026-08-24T04:33:01', max_results: 1}
    expect: {result: {total: 301}}
  - call: search_logs
    args: {query: Move, until: '2026-08-24T04:32:56', max_results: 1}
    expect: {result: {items: [{line: 4094}], total: 4094}}
  - call: search_logs
    note: Line 4300 was written hours late.
    args: {query: '0', since: '2026-08-24T00:10:00', until: '2026-08-24T00:10:04', context_lines: 0}
    expect: {result: {items: [{line: 151}, {line: 4300}, {line: 150}], total: 3}}
  - call: read_recent_logs
    args: {count: 2}
    expect:
      result:
        items: [{time: '2026-08-24T04:53:16.000000+00:00'}, {time: '2026-08-24T04:53:20.000000+00:00'}]
        count: 2
  - call: read_recent_logs
    args: {level: error}
    expect: {result: {total: 4}}
  - call: read_recent_logs
    args: {until: '2026-08-24T04:33:16', count: 5}
    expect: {contains: [Move 4095, Step4098, Move 4099]}
  - call: read_recent_logs
    args: {since: '2026-08-24T00:10:01', until: '2026-08-24T00:10:01'}
    expect: {result: {total: 1}, contains: [Late 4300]}
  - call: summarize_logs
    expect: {result: {items: [{count: 7, line: 4200}, {level: error, line: 4095, frame: Crane.Step4096}], total: 3}}
  - call: summarize_logs
    args: {baseline_until: '2026-08-24T03:00', since: '2026-08-24T01:00'}
    expect: {result: {items: [{baseline_count: 3, count: 3}]}}
