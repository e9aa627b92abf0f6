title: The Application Dictionary answers, and is read only once
steps:
  - call: get_ad_elements
    args: {element_type: Entity, limit: 5}
  - call: search_ad_elements
    args: {query: order, element_type: Entity, limit: 5}
    expect:
      requests: 0
