title: A link to an entity that the tenant lacks is an error of the config
steps:
  - call: trace_code
    args: {code: PAL-1, profile: simulated}
    expect: {error: invalid_configuration, contains: "there is no entity 'Palet'"}
