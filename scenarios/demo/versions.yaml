title: Of several elements with one name the last is shown, and the others are pointed out
demo: {application: DemoYard}
steps:
  - call: get_workflow_details
    args: {name: Dock_Release}
    expect:
      result: {element: {version: 1}, warnings: []}
  - call: get_workflow_details
    args: {name: Gate_CheckOut}
    expect:
      result: {element: {version: 2}}
      contains: ["2 elements have this name. For another, pass its id as name: id a8ff01cb-1664-4439-bea9-bee717129755 (version 1)."]
  - call: get_workflow_details
    args: {name: Gate_CheckIn, path: version}
    expect:
      result: {element: 10}
      contains: ["(version 8); id bcba7ead-7d37-4725-8ee0-1ec182b86ad0 (version 9)."]
  - call: get_workflow_details
    args: {name: a8ff01cb-1664-4439-bea9-bee717129755}
    expect:
      result: {element: {version: 1}, warnings: []}
  # Every type of this application can be read, so these two answers are complete.
  - call: get_application_summary
    expect:
      result: {items: [{element_type: Workflow, elements: 6}], truncated: false, warnings: []}
  - call: search_ad_elements
    args: {query: checkout}
    expect:
      result: {total: 2, truncated: false, warnings: []}
