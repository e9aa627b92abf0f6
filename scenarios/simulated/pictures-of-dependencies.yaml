title: Dependencies are drawn in columns, with their cycles and their doubtful edges
steps:
  - call: export_graph
    note: The snapshot locks a digest of each export.
    args: {format: html, around: Ship_Order, profile: simulated}
    expect: {result: {nodes: 7}}
  - call: export_graph
    args: {format: html, around: Busy_Flow}
    expect: {result: {nodes: 60}, contains: "Left out: 3 of those 63 nodes, 3 of them direct"}
  - call: export_graph
    args: {format: html}
    expect: {result: {nodes: 60}, contains: "nodes that have no edge"}
  - call: export_graph
    args: {format: html, around: Lone_Flow}
    expect: {result: {nodes: 1, edges: 0}, contains: has no edge}
  - call: export_graph
    args: {format: mermaid, around: Ship_Order}
    expect: {result: {nodes: 7}}
  - call: export_graph
    args: {format: d3, around: "Workflow:Write_Log"}
    expect: {result: {edges: {gt: 0}}}
  - call: export_graph
    args: {format: graphml, around: Write_Log}
    expect: {error: invalid_argument, contains: names several nodes}
