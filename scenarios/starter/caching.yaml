title: The list of entities is read only once, however it is paged
steps:
  - call: get_entity_metadata
    args: {limit: 1}
  - call: get_entity_metadata
    args: {limit: 5, offset: 1}
    expect:
      requests: 0
  # If `wmsdiag doctor` confirms your Application Dictionary, lock a page of it too, and record again:
  # - call: get_ad_elements
  #   args: {element_type: Workflow, limit: 5}
