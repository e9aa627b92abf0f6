title: Arguments beyond their limits are refused, and a long one is not echoed whole
steps:
  - call: search_logs
    args:
      query: &pasted |
        at Mecalux.Demo.Workflows.ScriptActivity.Execute(WorkflowContext context, CancellationToken cancellationToken)
        at Mecalux.Demo.Workflows.ScriptActivity.Prepare(WorkflowContext context, CancellationToken cancellationToken)
        at Mecalux.Demo.Workflows.ScriptActivity.Invoke(WorkflowContext context, CancellationToken cancellationToken)
        at Mecalux.Demo.Workflows.QueryActivity.Execute(WorkflowContext context, CancellationToken cancellationToken)
        at Mecalux.Demo.Workflows.QueryActivity.Prepare(WorkflowContext context, CancellationToken cancellationToken)
        at Mecalux.Demo.Workflows.QueryActivity.Invoke(WorkflowContext context, CancellationToken cancellationToken)
        at Mecalux.Demo.Workflows.CommandActivity.Execute(WorkflowContext context, CancellationToken cancellationToken)
        at Mecalux.Demo.Workflows.CommandActivity.Prepare(WorkflowContext context, CancellationToken cancellationToken)
        at Mecalux.Demo.Workflows.CommandActivity.Invoke(WorkflowContext context, CancellationToken cancellationToken)
        at Mecalux.Demo.Workflows.DecisionActivity.Execute(WorkflowContext context, CancellationToken cancellationToken)
        at Mecalux.Demo.Workflows.DecisionActivity.Prepare(WorkflowContext context, CancellationToken cancellationToken)
        at Mecalux.Demo.Workflows.DecisionActivity.Invoke(WorkflowContext context, CancellationToken cancellationToken)
        at Mecalux.Demo.Workflows.WorkflowRunner.Execute(WorkflowContext context, CancellationToken cancellationToken)
        at Mecalux.Demo.Workflows.WorkflowRunner.Prepare(WorkflowContext context, CancellationToken cancellationToken)
        at Mecalux.Demo.Workflows.WorkflowRunner.Invoke(WorkflowContext context, CancellationToken cancellationToken)
        at Mecalux.Demo.Workflows.WorkflowHost.Execute(WorkflowContext context, CancellationToken cancellationToken)
        at Mecalux.Demo.Workflows.WorkflowHost.Prepare(WorkflowContext context, CancellationToken cancellationToken)
        at Mecalux.Demo.Workflows.WorkflowHost.Invoke(WorkflowContext context, CancellationToken cancellationToken)
        at Mecalux.Demo.Workflows.JobRunner.Execute(WorkflowContext context, CancellationToken cancellationToken)
        at Mecalux.Demo.Workflows.JobRunner.Prepare(WorkflowContext context, CancellationToken cancellationToken)
        at Mecalux.Demo.Workflows.JobRunner.Invoke(WorkflowContext context, CancellationToken cancellationToken)
    expect:
      error: invalid_argument
  - call: generic_search
    args: {query: *pasted}
    expect:
      error: invalid_argument
  - call: search_ad_elements
    args: {query: *pasted}
    expect:
      error: invalid_argument
  - call: search_workflows
    args: {query: *pasted}
    expect:
      error: invalid_argument
  - call: get_ad_elements
    args: {element_type: *pasted, profile: demo}
    expect:
      error: invalid_argument
  - call: get_ad_element_details
    args: {element_type: Event, name: *pasted}
    expect:
      error: unknown_element
  - call: get_ad_element_details
    args: {element_type: Event, name: OrderReleased, path: *pasted}
    expect:
      error: invalid_argument
  # One character is enough.
  - call: get_ad_element_details
    args: {element_type: Event, name: x}
    expect:
      error: unknown_element
  - call: count_wms_entities
    args: {entity_type: x}
    expect:
      error: unknown_entity
  # The most values that `in` takes, and the most filters.
  - call: count_wms_entities
    args:
      entity_type: Location
      filters:
        - field: Aisle
          value: [
            11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30,
            31, 32, 33, 34, 35, 36, 37, 38, 39, 40, 41, 42, 43, 44, 45, 46, 47, 48, 49, 50,
            51, 52, 53, 54, 55, 56, 57, 58, 59, 60, 61, 62, 63, 64, 65, 66, 67, 68, 69, 70,
            71, 72, 73, 74, 75, 76, 77, 78, 79, 80, 81, 82, 83, 84, 85, 86, 87, 88, 89, 90,
            91, 92, 93, 94, 95, 96, 97, 98, 99, 100, 101, 102, 103, 104, 105, 106, 107, 108, 109, 110,
            111, 112, 113, 114, 115, 116, 117, 118, 119, 120, 121, 122, 123, 124, 125, 126, 127, 128, 129, 130,
            131, 132, 133, 134, 135, 136, 137, 138, 139, 140, 141, 142, 143, 144, 145, 146, 147, 148, 149, 150,
            151, 152, 153, 154, 155, 156, 157, 158, 159, 160, 161, 162, 163, 164, 165, 166, 167, 168, 169, 170,
            171, 172, 173, 174, 175, 176, 177, 178, 179, 180, 181, 182, 183, 184, 185, 186, 187, 188, 189, 190,
            191, 192, 193, 194, 195, 196, 197, 198, 199, 200, 201, 202, 203, 204, 205, 206, 207, 208, 209, 210
          ]
    expect:
      result: {total: 10}
  - call: count_wms_entities
    args:
      entity_type: Location
      filters: [
        &f {field: Aisle, value: 1},
        *f, *f, *f, *f, *f, *f, *f, *f, *f, *f, *f, *f, *f, *f, *f, *f, *f, *f, *f, *f, *f, *f, *f, *f, *f,
        *f, *f, *f, *f, *f, *f, *f, *f, *f, *f, *f, *f, *f, *f, *f, *f, *f, *f, *f, *f, *f, *f, *f, *f, *f
      ]
    expect:
      error: invalid_argument
      contains: ["50"]
  - call: list_ad_types
    args: {limit: 0}
    expect:
      error: invalid_argument
  - call: list_ad_types
    args: {limit: 1001}
    expect:
      error: invalid_argument
  - call: list_ad_types
    args: {limit: 1.5}
    expect:
      error: invalid_argument
  - call: list_ad_types
    args: {offset: -1}
    expect:
      error: invalid_argument
  - call: list_ad_types
    args: {offset: 1000000001}
    expect:
      error: invalid_argument
  - call: generic_search
    args: {query: ""}
    expect:
      error: invalid_argument
  - call: search_ad_elements
    args: {query: ""}
    expect:
      error: invalid_argument
  - call: get_workflow_details
    args: {name: ""}
    expect:
      error: invalid_argument
  - call: search_logs
    args: {query: ""}
    expect:
      error: invalid_argument
  - call: search_logs
    args: {query: a, max_results: 0}
    expect:
      error: invalid_argument
  - call: search_logs
    args: {query: a, max_results: 1001}
    expect:
      error: invalid_argument
  - call: search_logs
    args: {query: a, context_lines: -1}
    expect:
      error: invalid_argument
  - call: search_logs
    args: {query: a, context_lines: 51}
    expect:
      error: invalid_argument
  - call: read_recent_logs
    args: {count: 0}
    expect:
      error: invalid_argument
  - call: read_recent_logs
    args: {count: 1001}
    expect:
      error: invalid_argument
  - call: read_recent_logs
    args: {offset: -1}
    expect:
      error: invalid_argument
  - call: read_recent_logs
    args: {offset: 100001}
    expect:
      error: invalid_argument
  - call: read_recent_logs
    args: {since: last Monday}
    expect:
      error: invalid_argument
  - call: trace_code
    args: {code: *pasted}
    expect: {error: invalid_argument, contains: "200"}
  - call: capture_incident
    args: {name: pasted, codes: [*pasted]}
    expect: {error: invalid_argument, contains: "200"}
  - call: find_usages
    args: {name: *pasted}
    expect: {error: invalid_argument, contains: "500"}
  - call: get_entity_metadata
    args: {query: *pasted}
    expect: {error: invalid_argument, contains: "500"}
  - call: find_usages
    args: {name: Container, depth: 0}
    expect: {error: invalid_argument}
  - call: find_usages
    args: {name: Container, depth: 101}
    expect: {error: invalid_argument}
  - call: analyze_graph
    args: {analysis: path, source: A, target: B, max_hops: 0}
    expect: {error: invalid_argument}
  - call: analyze_graph
    args: {analysis: path, source: A, target: B, max_hops: 31}
    expect: {error: invalid_argument}
  - call: compare_profiles
    args: {other: ""}
    expect: {error: invalid_argument}
