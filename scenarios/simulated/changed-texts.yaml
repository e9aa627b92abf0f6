title: A changed script is shown by its lines, and bookkeeping, line endings and secrets are not
steps:
  - call: compare_profiles
    args: {other: simulated-copy, what: dictionary, limit: 100, profile: simulated}
    expect:
      result:
        items: [{name: Workflow Changed_Script, path: Script (line 2), after: var step2 = Run(20);}]
        truncated: true
      contains: [Password is masked or holds a secret, every View]
      not_contains: made-up-secret
  - call: compare_profiles
    note: Each element's name says what is true of it. An offset reuses what was read.
    args: {other: simulated-copy, what: dictionary, query: same_, offset: 1}
    expect: {result: {counts: {dictionary: {equal: 5}}, total: 0}}
