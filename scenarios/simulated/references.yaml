title: An element is found by its name or any of its ids, and what could hide a reference is named
steps:
  - call: find_usages
    args: {name: Print_Label, depth: 3, profile: simulated}
    expect:
      result:
        items:
          - {name: By_BareId}
          - {name: By_VersionId}
          - {name: By_CommandName}
          - {name: By_Name}
          - {name: top_level, distance: 2}
      contains: ["Report: could not be read (auth_failed)", came with no body, ids that are short]
  - call: find_usages
    note: In its path, \t is no escape.
    args: {name: top_level}
    expect: {result: {items: [{name: By_Path}], total: 1}}
  - call: find_usages
    args: {name: Print pallet label}
    expect: {result: {items: [{name: top_level}], total: 1}}
  - call: find_usages
    note: The longer name wins where two overlap.
    args: {name: Print pallet}
    expect: {result: {total: 0}}
  - call: find_usages
    args: {name: Print pallet-label now}
    expect: {result: {total: 1}}
  - call: find_usages
    note: By_KindAndName names the view.
    args: {name: Shared_Name, element_type: Workflow}
    expect: {result: {items: [{name: Print pallet-label now}], total: 1}}
  - call: find_usages
    args: {name: Shared_Name, element_type: View}
    expect: {result: {items: [{name: By_KindAndName}]}}
  - call: find_usages
    args: {name: Rec_Long}
    expect: {result: {total: 1}}
  - call: find_usages
    args: {name: Rec_Number}
    expect: {result: {total: 1}}
  - call: find_usages
    args: {name: Rec_Short}
    expect: {result: {total: 0, truncated: true}}
  - call: find_usages
    args: {name: Container}
    expect: {result: {items: [{name: Shared_Name}]}, items: {none: {name: By_LinqQuery}}}
  - call: find_usages
    args: {name: Location}
    expect: {result: {items: [{name: By_LinqQuery}, {name: Container}]}}
  - call: find_usages
    args: {name: Product}
    expect: {result: {items: [{name: Shared_Name}, {name: By_Type}]}}
  - call: find_usages
    args: {name: Count}
    expect: {result: {items: [{name: By_Word, confidence: 0.3}]}}
  - call: find_usages
    args: {name: Open}
    expect: {contains: too common}
  - call: find_usages
    note: Three menus have it only as a key.
    args: {name: MAX_TRIES}
    expect: {result: {items: [{name: Menu_WithValue}, {name: Open}], total: 2}, not_contains: made-up-secret}
  - call: analyze_graph
    args: {analysis: pagerank, limit: 10}
    expect: {result: {count: 10}, contains: Edges may be missing}
