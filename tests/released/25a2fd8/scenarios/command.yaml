title: A confirmed command
steps:
  - call: execute_command
    args:
      command_name: Mecalux.Demo.UnlockLocationCommand, Mecalux.Demo
      properties: {LocationCode: A-03-02, SupervisorPassword: made-up-pin}
