title: A large workflow comes as an outline, long lists come in pages, and a parameter is found with its usages
steps:
  - call: get_workflow_details
    args: {name: Outbound_AssignStock, profile: simulated}
    expect:
      result: {truncated: true, items: [{path: activities}]}
  - call: get_workflow_details
    args: {name: Outbound_AssignStock, path: activities/0, profile: simulated}
    expect:
      requests: 0
  - call: get_workflow_details
    args: {name: Outbound_AssignStock, path: activities, limit: 2, offset: 1}
    expect:
      result: {items: [{path: activities/1, name: FilterCandidates}, {path: activities/2}], total: 118, next_offset: 3}
  - call: get_workflow_details
    args: {name: Outbound_AssignStock, path: activities/1/script}
    expect:
      result: {items: [{start: 0}], truncated: true}
      contains: [ALLOW_PICKING_FROM_LOCKED_LOCATION, The size budget ended this page early]
  # Nothing is left out of this last page.
  - call: get_workflow_details
    args: {name: Outbound_AssignStock, path: transitions, offset: 116}
    expect:
      result: {items: [{value: {from: a116, to: a117}}], truncated: false}
  # A small part is shown in place, and a larger one by its name.
  - call: get_workflow_details
    args: {name: Outbound_AssignStock, path: activities, limit: 118}
    expect:
      result: {total: 118, truncated: true}
  - call: get_workflow_details
    args: {name: Outbound_AssignStock, path: activities/1, offset: 1, limit: 4}
    expect:
      result: {items: [{path: activities/1/name, value: FilterCandidates}], count: 4}
  - call: get_workflow_details
    args: {name: Outbound_AssignStock, path: activities/1, offset: 5}
    expect:
      result: {items: [{path: activities/1/script, type: string}], truncated: true, next_offset: null}
  - call: get_workflow_details
    args: {name: Outbound_AssignStock, path: activities/1/script, offset: 12}
    expect:
      result: {next_offset: null}
      contains: [return candidates.Best();]
  - call: get_workflow_details
    args: {name: Outbound_AssignStock, path: activities/118}
    expect:
      error: invalid_argument
  - call: get_workflow_details
    args: {name: picking_confirmtask}
    expect:
      result: {name: Picking_ConfirmTask, truncated: false}
  - call: search_workflows
    args: {query: stock OUTBOUND, limit: 2, offset: 1, profile: simulated}
    expect:
      result: {total: 16, items: [{name: Outbound_CancelStock}, {name: Outbound_CheckStock}], next_offset: 3}
  - call: search_workflows
    args: {query: teleport}
    expect:
      result: {total: 0}
      contains: [Leave query out]
  - call: list_workflow_categories
    args: {limit: 1, offset: 0, profile: simulated}
    expect:
      result: {items: [{applicationName: EasyWMS, workflows: 270}]}
  # The tenant has no WorkstationJob, so these two answers are partial.
  - call: get_application_summary
    args: {limit: 20, offset: 1, profile: simulated}
    expect:
      result: {items: [{element_type: Event, elements: 4}], truncated: true, next_offset: null}
      contains: [WorkstationJob elements are left out]
  - call: get_application_summary
    args: {limit: 1}
    expect:
      result: {items: [{elements: 270}], next_offset: 1}
  - call: search_ad_elements
    args: {query: PickingLine}
    expect:
      result: {items: [{element_type: Record, name: PickingLine}, {name: PickingLines}], total: 2, truncated: true}
  - call: find_usages
    args: {name: ALLOW_PICKING_FROM_LOCKED_LOCATION, depth: 5}
    note: What uses this parameter, and what does that reach?
    expect:
      result: {items: [{name: Outbound_AssignStock, path: activities/1/script}], total: 10}
      contains: [RetryFailedTasksJob, "WorkstationJob: could not be read (not found)"]
  - call: find_usages
    args: {name: Location.IsLocked}
    note: A script, a view and a report's SQL use this field.
    expect:
      result:
        targets: [{name: Location.IsLocked, element_type: Field}]
        items: [{name: LockedLocationsView, path: SqlWhere}, {name: Outbound_AssignStock}, {name: StockByLocationReport}]
        total: 3
  - call: get_system_parameters
    args: {query: WHETHER lyo1, limit: 2, offset: 1, profile: simulated}
    expect:
      result:
        items:
          - {Code: KITTING_AUTO_START, overrides: [{WarehouseCode: LYO1, Value: "false"}]}
          - {Code: SHIPPING_AUTO_CLOSE}
        total: 4
        next_offset: 3
  - call: get_system_parameters
    args: {query: no such words}
    expect:
      result: {total: 0}
      contains: [No parameter holds every word]
