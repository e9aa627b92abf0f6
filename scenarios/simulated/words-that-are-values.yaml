title: How many different words make a value depends on what stands before them
steps:
  - call: summarize_logs
    args: {file: host.log, query: 'Fault 1[1-47-9]', regex: true, limit: 100, profile: simulated}
    expect:
      result:
        items:
          - {pattern: 'Fault 14 near: <*>', count: 20}
          - {pattern: Fault 12 near <*>, count: 5}
          - {pattern: Fault 18 user <*>, count: 2}
          - {pattern: Fault 11 near ash, count: 1}
          - {pattern: 'Fault 13 near: ash', count: 1}
  - call: summarize_logs
    args: {file: host.log, query: 'Fault 1[56]', regex: true, limit: 2}
    expect: {result: {items: [{pattern: Fault 16 reason=<*>, count: 20}], total: 20}}
  - call: summarize_logs
    args: {file: host.log, query: 'Fault 2[0-8]', regex: true, limit: 100}
    expect:
      result:
        items:
          - {pattern: <*> had Fault 28, count: 20}
          - {pattern: Fault 20 for <*> from here, count: 2}
          - {pattern: Fault 22 user <*> host <*>, count: 2}
          - {pattern: Fault 23 GET ash, count: 1}
  - call: summarize_logs
    note: The name of a logger is never a value.
    args: {file: host.log, query: Fault 29, limit: 1}
    expect: {result: {total: 20}}
  - call: summarize_logs
    args: {file: host.log, query: Fault 3}
    expect:
      result:
        items: [{pattern: Fault 31 near <*> and <*>, count: 25}, {pattern: Fault 32 near <*> and <*>, count: 10}]
  - call: summarize_logs
    args: {file: causes.log}
    expect:
      result:
        items:
          - {pattern: Lambda, count: 2}
          - {pattern: Chain, exception: Wms.AshException ---> Wms.BayException ---> Wms.CodException}
          - {pattern: 'Leads up: to this'}
