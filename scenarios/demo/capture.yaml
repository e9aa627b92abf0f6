title: An incident is captured with its related rows, the configuration and a window of the logs
demo: {application: DemoYard}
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
          logs: {files: 10, since: "2026-08-24T10:00:00", until: "2026-08-24T11:30:59"}
      contains: [No file was kept, The tenant has no entity ParamValue]
  - call: capture_incident
    args: {name: ../elsewhere, codes: [V-3]}
    expect: {error: invalid_argument, contains: [cannot name a dump], requests: 0}
  - call: capture_incident
    args: {name: visit-3, codes: [V-3], since: "2026-08-24", until: "2026-08-23"}
    expect: {error: invalid_argument, contains: [Swap them], requests: 0}
