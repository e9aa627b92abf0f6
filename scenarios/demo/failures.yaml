title: Each way that a tenant can fail has its own error code
steps:
  # The demo tenant fails on purpose for these words.
  - call: generic_search
    args: {query: "demo:timeout", profile: demo}
    expect:
      error: unreachable
  - call: generic_search
    args: {query: "demo:forbidden"}
    expect:
      error: auth_failed
  - call: generic_search
    args: {query: "demo:login-page"}
    expect:
      error: unexpected_response
  - call: get_ad_elements
    args: {element_type: WorkstationJob}
    expect:
      error: http_error
      result: {error: {http: {status: 404}}}
  - call: get_ad_elements
    args: {element_type: Evnet}
    expect:
      error: invalid_argument
      result: {error: {suggestions: [Event]}}
  - call: switch_wms_profile
    args: {profile: dmeo}
    expect:
      error: unknown_profile
      result: {error: {suggestions: [demo]}}
  - call: execute_command
    args:
      command_name: "Mecalux.Demo.UnlockLocationCommand, Mecalux.Demo"
      properties: {LocationCode: A-03-02}
      profile: demo
    expect:
      error: write_refused
      requests: 0
  # A command must say exactly what it means, so its arguments are not unwrapped.
  - call: execute_command
    args: {arguments: {command_name: "Mecalux.Demo.UnlockLocationCommand, Mecalux.Demo", properties: {}}}
    expect:
      error: unknown_parameter
  # No profile here may write, so that tool is not on offer.
  - call: execute_comand
    expect:
      error: unknown_tool
      result: {error: {suggestions: []}}
  - call: get_every_container_that_is_on_a_locked_location_in_the_warehouse_with_its_stock_and_its_tasks
    expect:
      error: unknown_tool
  - call: list_ad_types
    args: {profile: [demo]}
    expect:
      error: invalid_argument
      result: {profile: demo}
