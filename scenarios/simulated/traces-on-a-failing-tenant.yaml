title: A trace goes on without what fails, and names it
steps:
  - call: trace_code
    args: {code: PAL-1, entity_type: Pallet, profile: simulated}
    expect:
      result: {items: [{entity: Pallet}, {entity: Hold}, {entity: Location}], total: null}
      contains: [Task could not be read, "Rows may point to Product", The Metadata API failed]
  - call: trace_code
    args: {code: see note-9, entity_type: Hold, depth: 0}
    expect: {result: {items: [{entity: Hold}], total: null}, contains: Holds.Label was not searched}
  - call: trace_code
    note: After six failures, the other entities are not asked.
    args: {code: FATAL-1}
    expect: {error: http_error, contains: shutting down}
