title: Other fields than codes are searched in twelve entities, those with links first
steps:
  - call: trace_code
    args: {code: found, depth: 0, profile: simulated}
    expect: {result: {items: [{entity: Zebu}], truncated: true}, contains: [it was looked for only in]}
  - call: trace_code
    args: {code: yak-1, depth: 0}
    expect: {result: {items: [{entity: Yak}]}, not_contains: [it was looked for only in]}
