title: The dependencies are ranked, grouped, searched for paths and exported
demo: {application: DemoYard}
steps:
  - call: analyze_graph
    args: {analysis: pagerank, profile: demo}
    expect:
      result: {graph: dependencies, items: [{name: Visit, element_type: Entity}]}
  - call: analyze_graph
    args: {analysis: eigenvector, limit: 2, offset: 0}
    expect:
      result: {items: [{name: Dock_Release}], next_offset: 2}
      contains: Direction is ignored
      requests: 0
  - call: analyze_graph
    args: {analysis: communities}
    expect:
      contains: These communities are computed
  - call: analyze_graph
    args: {analysis: path, source: GuardMenu, target: gate_opens}
    expect:
      result: {found: true, path: [GuardMenu, Gate_CheckOut, Dock_Release, GATE_OPENS], strength: 0.49}
  - call: analyze_graph
    args: {analysis: path, source: GuardMenu, target: GATE_OPENS, max_hops: 2}
    expect:
      result: {found: false}
      contains: The shortest has 3 hops
  - call: analyze_graph
    args: {analysis: path, source: GATE_OPENS, target: GuardMenu}
    expect:
      result: {found: false}
      contains: swap source and target
  - call: analyze_graph
    args: {analysis: path, source: GuardMenu, target: Visit}
    expect: {error: invalid_argument, contains: "MenuItem:Visit"}
  - call: analyze_graph
    args: {analysis: path, source: GuardMenu, target: guardmenu}
    expect: {error: invalid_argument, contains: Give two nodes}
  - call: analyze_graph
    args: {analysis: path, source: GuardMenu}
    expect: {error: invalid_argument, contains: needs target}
  - call: analyze_graph
    args: {analysis: path, source: GuardMenu, target: GATE_OPENS, limit: 3}
    expect: {error: invalid_argument, contains: a path has no pages}
  - call: analyze_graph
    args: {analysis: pagerank, source: GuardMenu}
    expect: {error: invalid_argument, contains: only for the analysis path}
  - call: analyze_graph
    args: {analysis: pagerank, since: yesterday}
    expect: {error: invalid_argument, contains: dependencies have no time}
  - call: export_graph
    args: {format: graphml, profile: demo}
    expect:
      result: {paths: []}
      contains: a scenario writes none
  - call: export_graph
    args: {format: mermaid, around: GATE_OPENS}
    expect:
      result: {nodes: 4}
