title: A tenant that has failed six requests is asked no more
steps:
  - call: trace_code
    args: {code: PAL-1, entity_type: Pallet, depth: 1, profile: simulated}
    expect:
      result: {count: 1, truncated: true}
      contains: [A request failed, 'Not asked, after other requests had failed']
