title: Parameters and the dictionary
steps:
  - call: get_system_parameters
    expect: {result: {total: 6}}
  - call: search_workflows
    expect: {result: {total: 3}}
  - call: find_usages
    args: {name: ERP_PASSWORD}
