title: A reply with status 200 is read for whether the command worked
steps:
  - call: execute_command
    args: {command_name: "Sim.FlagCommand, Sim", properties: {}, profile: simulated}
    expect: {result: {warnings: []}}
  - call: execute_command
    args: {command_name: "Sim.WordCommand, Sim", properties: {}}
    expect: {result: {warnings: []}}
  - call: execute_command
    note: The error in its Data is the changed row's own.
    args: {command_name: "Sim.NoErrorCommand, Sim", properties: {}}
    expect: {result: {warnings: []}}
  - call: execute_command
    args: {command_name: "Sim.RefusedCommand, Sim", properties: {}}
    expect: {error: command_failed}
  - call: execute_command
    args: {command_name: "Sim.MessageCommand, Sim", properties: {}}
    expect: {error: command_failed, contains: The location is in use}
  - call: execute_command
    args: {command_name: "Sim.PayloadCommand, Sim", properties: {}}
    expect: {error: command_failed}
  - call: execute_command
    args: {command_name: "Sim.Status400Command, Sim", properties: {}}
    expect: {error: command_failed}
  - call: execute_command
    args: {command_name: "Sim.Status599Command, Sim", properties: {}}
    expect: {error: command_failed}
  - call: execute_command
    args: {command_name: "Sim.Status399Command, Sim", properties: {}}
    expect: {contains: does not say whether it worked}
  - call: execute_command
    args: {command_name: "Sim.Status600Command, Sim", properties: {}}
    expect: {contains: does not say whether it worked}
  - call: execute_command
    args: {command_name: "Sim.Nested5Command, Sim", properties: {}}
    expect: {error: command_failed}
  - call: execute_command
    args: {command_name: "Sim.Nested6Command, Sim", properties: {}}
    expect: {contains: does not say whether it worked}
  - call: execute_command
    args: {command_name: "Sim.Wrapped5Command, Sim", properties: {}}
    expect: {error: command_failed}
  - call: execute_command
    args: {command_name: "Sim.Wrapped6Command, Sim", properties: {}}
    expect: {contains: does not say whether it worked}
