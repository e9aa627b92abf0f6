title: Dictionary elements are listed in pages, and found by name or id
steps:
  - call: get_ad_elements
    args: {element_type: event, limit: 2, profile: demo}
    expect:
      result: {element_type: Event, items: [{name: ContainerMoved}, {name: LocationLocked}], total: 4, next_offset: 2}
  - call: get_ad_elements
    args: {element_type: Event, limit: 2, offset: 2}
    expect:
      result: {items: [{name: OrderReleased}, {name: PickingTaskFailed}], next_offset: null}
  # A name that starts with the query comes first.
  - call: search_ad_elements
    args: {query: o, element_type: Event, limit: 2, profile: demo}
    expect:
      result: {items: [{name: OrderReleased}, {name: ContainerMoved}], total: 3, next_offset: 2}
  - call: search_ad_elements
    args: {query: o, element_type: Event, limit: 2, offset: 2}
    expect:
      result: {items: [{name: LocationLocked}], truncated: false}
  - call: get_ad_element_details
    args: {element_type: Event, name: 6f0649ef-7c33-4820-9de6-51bdb5a3b3ce, path: version, profile: demo}
    expect:
      result: {name: LocationLocked, element: 4, truncated: false}
  - call: get_ad_element_details
    args: {element_type: Event, name: LocationLocked, path: /applicationName/}
    expect:
      result: {path: applicationName, element: EasyWMS}
  - call: get_ad_element_details
    args: {element_type: Event, name: LocationLocked, limit: 2, offset: 1}
    expect:
      result: {items: [{path: name, value: LocationLocked}, {path: version}], total: 4, next_offset: 3}
  - call: get_ad_element_details
    args: {element_type: Event, name: LocationLocked, path: nmae}
    expect:
      error: invalid_argument
      result: {error: {suggestions: [name]}}
  - call: get_ad_element_details
    args: {element_type: Event, name: LocationLocked, path: name/first}
    expect:
      error: invalid_argument
      contains: ["There is: nothing"]
  - call: get_ad_element_details
    args: {element_type: Event, name: LocationLock}
    expect:
      error: unknown_element
      result: {error: {suggestions: [LocationLocked]}}
  - call: get_ad_element_details
    args: {element_type: Event, name: locationlocked, path: name}
    expect:
      result: {name: LocationLocked}
  - call: search_ad_elements
    args: {query: no such name, element_type: Event}
    expect:
      result: {total: 0}
      contains: [No element's name holds every word]
