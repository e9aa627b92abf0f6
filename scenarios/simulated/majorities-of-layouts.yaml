title: A file is read in the layout that enough of its lines have
steps:
  - call: search_logs
    note: A name has the number of lines in that layout, and then of ordinary entries.
    args:
      query: Login failed|ORA-|Object|Row|Prefixed|Timeless|Traced
      regex: true
      level: error
      context_lines: 0
      max_results: 100
      profile: simulated
    expect:
      contains: [oracle-3-2, json-2-5, csv-2-3, prefixed-3-2, timeless-3-2, trace-3-2]
      items: {none: {file: json-1-3.log}}
  - call: summarize_logs
    args: {limit: 100}
    expect: {contains: [Login failed]}
  - call: search_logs
    args: {query: belt, file: foreign-19.log, level: warning, max_results: 1}
    expect: {result: {total: 18, warnings: []}}
  - call: search_logs
    args: {query: belt, file: foreign-20.log, level: warning, max_results: 1}
    expect: {contains: [no known layout]}
  - call: search_logs
    args: {query: belt, file: frames.log, level: warning, max_results: 1}
    expect: {result: {total: 29, warnings: []}}
  - call: read_recent_logs
    args: {file: joined.log, level: error}
    expect: {result: {count: 0}, contains: [no known layout]}
  - call: search_logs
    args: {query: Plain, max_results: 1}
    expect: {result: {count: 1}}
