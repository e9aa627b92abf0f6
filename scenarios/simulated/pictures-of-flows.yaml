title: A flow is drawn and written in the same way each time
steps:
  - call: export_graph
    note: The snapshot locks a digest of each export.
    args: {format: html, flow: {entity_type: Move, from_field: Origin, to_field: Destination}, profile: simulated}
    expect: {result: {nodes: 17}, contains: same value at both ends}
  - call: export_graph
    args: {format: html, flow: {entity_type: Trip, from_field: Origin, to_field: Destination}}
    expect: {result: {nodes: 15, edges: 14}}
  - call: export_graph
    args: {format: html, flow: {entity_type: Hop, from_field: Origin, to_field: Destination}}
    expect: {result: {nodes: 60}, contains: "Left out: 6 of 66 nodes"}
  - call: export_graph
    args: {format: html, flow: {entity_type: Move, from_field: Origin, to_field: Destination}, around: BUFFER}
    expect: {result: {nodes: {lt: 17}}}
  - call: export_graph
    args: {format: mermaid, flow: {entity_type: Move, from_field: Origin, to_field: Destination}}
    expect: {result: {nodes: 17}}
  - call: export_graph
    args: {format: json, flow: {entity_type: Move, from_field: Origin, to_field: Destination}}
    expect: {result: {nodes: 17}}
  - call: export_graph
    args: {format: csv, flow: {entity_type: Move, from_field: Origin, to_field: Destination}}
    expect: {result: {nodes: 17}}
  - call: analyze_graph
    args: {analysis: communities, flow: {entity_type: Move, from_field: Origin, to_field: Destination}}
    expect: {result: {items: [{members: [ALONE]}]}}
  - call: analyze_graph
    args: {analysis: eigenvector, flow: {entity_type: Move, from_field: Origin, to_field: Destination}}
    expect: {contains: 5 of 17 nodes are not}
  - call: analyze_graph
    args:
      analysis: path
      flow: {entity_type: Move, from_field: Origin, to_field: Destination}
      source: DOCK
      target: NOWHERE
    expect: {error: unknown_element, contains: Its nodes are the values}
