title: A text is found in any encoding, and damage is told from text
steps:
  - call: search_logs
    args: {query: UBICACIÓN, context_lines: 1, profile: simulated}
    expect: {result: {count: 11}, contains: [unmarked.log, six-controls.log, many-controls.log]}
  - call: search_logs
    args: {query: ^\S+ \S+\sWARN \Qcaja\E . llena$, regex: true, context_lines: 0}
    expect: {result: {count: 9}, items: {every: {line: 2, level: warning}}}
  - call: search_logs
    args: {query: Plain, context_lines: 1}
    expect:
      result: {items: [{file: four-nuls.log, line: 2}, {file: four-nuls.log, line: 1}]}
      contains: [few-controls.log]
  - call: summarize_logs
    expect: {result: {items: [{pattern: Plain}]}}
