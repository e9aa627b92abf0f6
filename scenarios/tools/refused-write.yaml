title: A command that nobody confirmed is not sent
steps:
  # `record` never asks about a step that expects the refusal, so this is safe on any tenant.
  - call: execute_command
    args:
      command_name: Mecalux.Demo.UnlockLocationCommand, Mecalux.Demo
      properties: {LocationCode: A-03-02}
    expect:
      error: write_refused
      requests: 0
