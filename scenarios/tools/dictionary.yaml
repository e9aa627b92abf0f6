title: The dictionary's types, elements and one definition
steps:
  - call: list_ad_types
    expect:
      contains: [Workflow, Entity]
      requests: 0
  - call: get_ad_elements
    args: {element_type: Entity, limit: 5}
  - call: get_ad_element_details
    args: {element_type: Entity, name: container, path: name}
    expect:
      result: {name: Container}
      requests: 0
