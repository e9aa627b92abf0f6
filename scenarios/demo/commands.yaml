title: A confirmed command is sent once, and a failure says whether it may have run
# Record this with --yes. It changes only the demo tenant's memory.
demo: {writes: confirm}
steps:
  - call: execute_command
    args: &unlock
      command_name: Mecalux.Demo.UnlockLocationCommand, Mecalux.Demo
      properties: {LocationCode: A-03-02}
    expect:
      result: {reply: [{Succeeded: true}], warnings: []}
      sent: [A-03-02]
      requests: 1
  # `record` declines a step that expects the refusal.
  - call: execute_command
    args: *unlock
    expect:
      error: write_refused
      contains: [the person declined]
      requests: 0
  # The WMS gave its verdict on these two, and the third never reached it.
  - call: execute_command
    args: {command_name: "Mecalux.Demo.UnlockLocationCommand, Mecalux.Demo", properties: {LocationCode: Z-99}}
    expect:
      error: http_error
      contains: [est introuvable]
      requests: 1
  - call: execute_command
    args: {command_name: "demo:forbidden", properties: {}}
    expect:
      error: auth_failed
  - call: execute_command
    args: {command_name: "demo:no-connection", properties: {}}
    expect:
      error: unreachable
  - call: execute_command
    args: {command_name: "demo:failed", properties: {}}
    note: The status is 200, and only the reply says that it failed.
    expect:
      error: command_failed
      contains: [pas abouti]
  # Nobody can tell what became of these.
  - call: execute_command
    args: {command_name: "demo:timeout", properties: {}}
    expect:
      error: unreachable
      contains: [it may have run]
      requests: 1
  - call: execute_command
    args: {command_name: "demo:gateway", properties: {}}
    expect:
      error: http_error
      contains: [it may have run]
      requests: 1
  - call: execute_command
    args: {command_name: "demo:error-page", properties: {}}
    expect:
      error: http_error
      contains: [it may have run]
      requests: 1
  # Where commands are allowed, the tool is on offer.
  - call: execute_comand
    expect:
      error: unknown_tool
      result: {error: {suggestions: [execute_command]}}
