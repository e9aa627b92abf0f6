title: A link from a number to a GUID is an error of the config
steps:
  - call: trace_code
    args: {code: PAL-1, profile: simulated}
    expect: {error: invalid_configuration, contains: the types Int32 and Guid cannot be linked}
