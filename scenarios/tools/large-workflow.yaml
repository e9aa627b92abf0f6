title: A workflow larger than the budget comes as an outline
steps:
  # This workflow is the demo tenant's own. Naming the profile makes `record` skip the scenario on any other.
  - call: get_workflow_details
    args: {name: Outbound_AssignStock, profile: demo}
    expect:
      result: {truncated: true, items: [{path: activities}]}
  - call: get_workflow_details
    args: {name: Outbound_AssignStock, path: activities/0, profile: demo}
    expect:
      requests: 0
