title: Long codes and lines are clipped in a trace, and a code of 100 characters is still found in the logs
steps:
  - call: trace_code
    args: {code: PAL-1, entity_type: Pallet, depth: 1, profile: simulated}
    expect: {contains: [Torn, fourth names pal-1], not_contains: [Lost, third line, fifth names]}
  - call: trace_code
    args: {code: PAL-2, entity_type: Pallet, depth: 2}
    expect: {result: {count: 4}, contains: [which names no entity, Note.GizmoId], not_contains: [Note.WidgetId]}
  - call: trace_code
    args: {code: TWIN, entity_type: Bin, depth: 0}
    expect: {result: {count: 2}, contains: [Aisle=]}
