title: Locations that share a code are different nodes, wherever the rows say which is meant
steps:
  - call: analyze_graph
    note: Each row has its warehouse.
    args:
      analysis: pagerank
      flow: {entity_type: Movement, from_field: FromLocationCode, to_field: ToLocationCode}
      profile: simulated
    expect: {result: {nodes: 4, items: [{name: "A-01 [LYO1]"}, {name: "A-01 [MAD1]"}]}}
  - call: analyze_graph
    note: Each row's pallet has it.
    args: {analysis: pagerank, flow: {entity_type: Task, from_field: FromLocationCode, to_field: ToLocationCode}}
    expect: {result: {nodes: 4}, contains: ["A-01 [LYO1]", "A-01 [MAD1]"]}
  - call: analyze_graph
    args: {analysis: pagerank, flow: {entity_type: Scan, from_field: FromLocationCode, to_field: ToLocationCode}}
    expect: {result: {nodes: 4, truncated: true}, contains: 1 of the nodes may each stand for several}
  - call: analyze_graph
    note: Where an id is 0, the code beside it decides.
    args: {analysis: pagerank, flow: {entity_type: Transfer, from_field: FromLocationId, to_field: ToLocationId}}
    expect: {result: {edges: 2}, contains: 1 rows with an empty FromLocationId}
  - call: analyze_graph
    args: {analysis: pagerank, flow: {entity_type: Transfer, from_field: FromLocationCode, to_field: ToLocationCode}}
    expect: {contains: ["A-01 [LYO1]", "A-01 [MAD1]"]}
  - call: analyze_graph
    note: No entity has the bins, and the database ignores case.
    args: {analysis: pagerank, flow: {entity_type: Shuttle, from_field: FromBin, to_field: ToBin}}
    expect: {contains: ["B-1 [MAD1]", "B-1 [LYO1]"], not_contains: b-1}
  - call: analyze_graph
    note: The doors cannot be read.
    args: {analysis: pagerank, flow: {entity_type: Visit, from_field: FromDoorCode, to_field: ToDoorCode}}
    expect: {result: {truncated: true}, contains: a node may stand for several}
