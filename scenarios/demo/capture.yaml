title: An incident is captured with its rows, configuration and logs, and traced within a small budget
demo: {application: DemoYard, max_result_chars: 2000}
steps:
  # A scenario takes the whole dump, and then keeps no file.
  - call: capture_incident
    args: {name: visit-3, codes: [V-3], since: 2h, until: "2026-08-24T11:30", profile: demo}
    expect:
      result:
        path: null
        holds:
          entities: 6
          dictionary_elements: 8
          complete_tables: {Parameter: 2}
          partial_tables: {Visit: 1, Inspection: 1}
          logs: {files: 13, since: "2026-08-24T10:00:00", until: "2026-08-24T11:30:59"}
      contains: [No file was kept, The tenant has no entity ParamValue]
  - call: capture_incident
    args: {name: ../elsewhere, codes: [V-3]}
    expect: {error: invalid_argument, contains: [cannot name a dump], requests: 0}
  - call: capture_incident
    args: {name: visit-3, codes: [V-3], since: "2026-08-24", until: "2026-08-23"}
    expect: {error: invalid_argument, contains: [Swap them], requests: 0}
  # The traces are here because each cassette that reads the logs holds a copy of them.
  - call: trace_code
    note: Its inspection is too long for the budget.
    args: {code: V-3}
    expect:
      result: {items: [{entity: Visit}], truncated: true}
  - call: trace_code
    args: {code: I-2, depth: 0}
    expect:
      result: {count: 1, total: 1, truncated: true}
      contains: characters cut
  - call: trace_code
    args: {code: I-1, depth: 3}
    expect:
      result: {items: [{entity: Inspection}, {entity: Visit, depth: 1}]}
  - call: trace_code
    args: {code: V-5}
    expect:
      result: {total: 1}
      contains: No row that points to it was found
  - call: trace_code
    args: {code: V-9, entity_type: Visit}
    expect:
      result: {items: []}
      contains: No row of Visit has the code 'V-9' as its own
  - call: trace_code
    args: {code: Northway}
    expect:
      contains: [No row has the code 'Northway', holds the code in a field]
  - call: trace_code
    args: {code: "7"}
    expect:
      contains: No row has the code '7'
  - call: trace_code
    args: {code: V-1, depth: 4}
    expect: {error: invalid_argument, requests: 0}
  - call: trace_code
    args: {code: V-1, depth: -1}
    expect: {error: invalid_argument, requests: 0}
  - call: trace_code
    args: {code: "V-1\nV-2"}
    expect: {error: invalid_argument, contains: on one line}
  - call: trace_code
    args: {code: " "}
    expect: {error: invalid_argument, contains: one code}
