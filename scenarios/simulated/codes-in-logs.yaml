title: A timeline has the log entries that name a row by a code that is long enough to mean it
steps:
  - call: trace_code
    args: {code: PAL-1, entity_type: Pallet, depth: 1, profile: simulated}
    expect:
      contains: [Built PAL-1, Glued ABCD, Smudged 123456, names_only_a_parent]
      not_contains: [Skipped, Printed ABC, Torn]
