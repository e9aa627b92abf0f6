title: Each layout gives an entry its level, its time and its message
steps:
  - call: read_recent_logs
    args: {file: sql.log, profile: simulated}
    expect:
      result:
        items:
          - {level: info}
          - {level: info}
          - {level: error}
          - {level: error}
          - {level: error}
          - {level: error}
          - {level: fatal}
          - {level: fatal}
          - {level: error}
          - {level: warning}
          - {level: info}
  - call: read_recent_logs
    args: {file: alert.log}
    expect: {result: {items: [{level: info}, {level: warning}, {level: error}, {level: warning}]}}
  - call: read_recent_logs
    args: {file: two-lines.log}
    expect: {items: {none: {level: warning}}}
  - call: read_recent_logs
    args: {file: iis.log}
    expect:
      result:
        items: [{level: info}, {level: warning}, {level: error}, {level: null}, {level: warning}, {level: error}]
  - call: read_recent_logs
    args: {file: httperr.log}
    expect: {result: {items: [{level: info}, {level: warning}]}}
  - call: read_recent_logs
    args: {file: rows.csv}
    expect:
      result:
        items:
          - {level: error}
          - {level: error}
          - {level: warning}
          - {level: warning}
          - {level: warning}
          - {level: error}
          - {level: info}
  - call: read_recent_logs
    args: {file: objects.log}
    expect: {result: {items: [{level: info}, {level: warning}, {level: error}, {level: error}, {level: fatal}]}}
  - call: read_recent_logs
    args: {file: plain.log}
    expect:
      result:
        items:
          - {level: info}
          - {level: error}
          - {level: warning}
          - {level: warning}
          - {level: error}
          - {level: warning}
          - {level: warning}
          - {level: error}
          - {level: error}
          - {level: warning}
          - {level: warning}
  - call: read_recent_logs
    args: {file: own.log}
    expect:
      result:
        items:
          - {time: '2026-08-24T09:07:00.000000+02:00', level: warning}
          - {level: error}
          - {time: null, level: warning}
  - call: summarize_logs
    args: {limit: 100}
    expect:
      contains: [Wms.Rf - Weak, Unknown keys, 'System.IOException: Full', GET /b 400, Own words, Connection_Dropped]
  - call: summarize_logs
    args: {limit: 100, level: trace, since: '2026-08-24'}
    expect: {contains: [No level, Timer_ConnectionIdle]}
