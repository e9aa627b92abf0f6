title: A line is cut after 2,000 characters, around its match, and the answer says by how much
steps:
  - call: search_logs
    args: {query: fits, context_lines: 0, profile: simulated}
    expect: {result: {total: 1, truncated: false}, not_contains: [characters cut]}
  - call: search_logs
    args: {query: over, context_lines: 0}
    expect: {result: {truncated: true}, contains: ['[… 1 characters cut]']}
  - call: search_logs
    args: {query: middle, context_lines: 0}
    expect: {contains: ['[… 2000 characters cut]', '[… 1000 characters cut]']}
  - call: search_logs
    args: {query: end.ng, regex: true, context_lines: 0}
    expect: {contains: ['[… 3000 characters cut]']}
  - call: search_logs
    args: {query: early, context_lines: 1}
    expect: {contains: ['[… 1 characters cut]', '[… 599 characters cut]', '[… 3000 characters cut]']}
  - call: summarize_logs
    args: {file: deep.log}
    expect: {contains: [Deep19, '[… 500 characters cut]'], not_contains: [Deep20]}
  - call: search_logs
    note: The hint takes five hits of one message, which are over half of them.
    args: {query: five, context_lines: 0}
    expect: {result: {total: 9}, contains: [Most hits repeat]}
  - call: search_logs
    args: {query: four, context_lines: 0}
    expect: {result: {total: 4}, not_contains: [Most hits repeat]}
  - call: search_logs
    args: {query: half, context_lines: 0}
    expect: {result: {total: 10}, not_contains: [Most hits repeat]}
