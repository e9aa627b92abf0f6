title: Where a dump's logs were cut, their silence is no finding and the checks say what they lack
steps:
  - call: run_checks
    args: {checks: [new_errors, stopped, slower], profile: "dump:part"}
    expect:
      result: {total: 0, truncated: true, coverage: partial}
      contains: [Take a dump with an earlier --since, This dump has the logs only from]
