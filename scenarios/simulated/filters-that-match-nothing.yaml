title: A filter that matches nothing shows the values that its field does have
steps:
  - call: query_wms_entities
    args: {entity_type: Task, filters: [{field: Zone, value: south}], profile: simulated}
    expect:
      result: {total: 0, truncated: false}
      contains: ['values of Zone: "South" (1), "North" (2).']
  - call: count_wms_entities
    args: {entity_type: Task, filters: [{field: Zone, value: North}, {field: Location.State, value: locked}]}
    expect:
      result: {total: 0}
      contains: [no row passes the filter on Location.State, '"Locked" (1), "Free" (2)']
  - call: count_wms_entities
    args: {entity_type: Task, filters: [{field: Zone, value: North}, {field: Status, value: Blocked}]}
    expect:
      result: {total: 0}
      contains: ['Without the filter on Status there are rows, which have "Open" (2)']
