title: The checks of logs find what is new, silent or slow, and leave alone what comes every night
steps:
  - call: run_checks
    args: {checks: [new_errors, stopped, slower], profile: simulated}
    expect:
      result:
        total: 4
        truncated: true
        checked: {new_errors: 2, stopped: 2, slower: 2}
        not_checked: [{entities: [new.log]}]
        items:
          - {check: stopped, count: 1, call: {arguments: {query: Backup}}}
          - {check: stopped, call: {arguments: {file: link.log}}}
          - {check: new_errors, severity: error, count: 6}
          - {check: slower, severity: warning, call: {arguments: {query: GetStock}}}
      not_contains: [Invoices, Table is locked, GetTasks]
  - call: run_checks
    args: {checks: [stopped], since: 1d, limit: 1, offset: 1}
    expect:
      result: {total: 2, items: [{call: {arguments: {file: link.log}}}]}
  - call: summarize_logs
    args: {baseline_until: "2026-08-24T08:59", file: jobs.log}
    expect:
      items:
        first:
          pattern: Query 'GetStock' took <*> ms
          trend: slower
          duration: {unit: ms, p50: 2400, baseline_p50: 80, trend: slower}
  - call: run_checks
    args: {checks: [stopped], since: "2027-01-01"}
    expect: {error: invalid_argument}
