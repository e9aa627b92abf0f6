title: A profile's own size budget is kept to, and what just fits is not cut
demo: {application: DemoYard, max_result_chars: 2000}
steps:
  - call: search_wms_data
    args: {entity_type: Inspection, query: cartons crushed}
    expect:
      result: {items: [{Code: I-2}], truncated: true, next_offset: null}
      contains: [two cartons crushed, characters cut]
  - call: search_wms_data
    args: {entity_type: Inspection, query: doors closed}
    expect:
      contains: ['Doors closed."', characters cut]
  # Texts this short are not cut, so members are dropped. A list or an object that keeps them all gets no marker.
  - call: call_query_api
    args:
      expression: >-
        Context.Visits.OrderBy(v => v.Code).GroupBy(v => 1)
        .Select(g => new { A = g.Take(5), B = g.Take(4), C = g.Take(3), D = g.Count() })
    expect:
      result: {count: 1, truncated: true}
      contains: [2 more cut]
  # The next pairs differ by one character, at the edge of the budget. A longer hint or envelope moves that edge.
  # One row.
  - call: call_query_api
    args:
      expression: >-
        Context.Inspections.Where(i => i.Code == "I-2").Select(i => i.Report.Substring(0, 1371))
    expect:
      result: {truncated: false}
  - call: call_query_api
    args:
      expression: >-
        Context.Inspections.Where(i => i.Code == "I-2").Select(i => i.Report.Substring(0, 1372))
    expect:
      result: {truncated: true, next_offset: null}
  # Two rows.
  - call: call_query_api
    args:
      expression: >-
        Context.Inspections.OrderBy(i => i.Code).Select(i => i.Code == "I-2" ? i.Report.Substring(0, 1348) : i.Report)
    expect:
      result: {count: 2, truncated: false}
  - call: call_query_api
    args:
      expression: >-
        Context.Inspections.OrderBy(i => i.Code).Select(i => i.Code == "I-2" ? i.Report.Substring(0, 1349) : i.Report)
    expect:
      result: {count: 1, next_offset: 1}
  # One value.
  - call: call_query_api
    args:
      expression: >-
        Context.Inspections.Where(i => i.Code == "I-2").Max(i => i.Report.Substring(0, 1559))
    expect:
      result: {table_name: Inspections}
  - call: call_query_api
    args:
      expression: >-
        Context.Inspections.Where(i => i.Code == "I-2").Max(i => i.Report.Substring(0, 1560))
    expect:
      result: {truncated: true}
  # Versions 9 and 10 of a workflow.
  - call: get_workflow_details
    args: {name: bcba7ead-7d37-4725-8ee0-1ec182b86ad0, path: /}
    expect:
      result: {element: {version: 9}, truncated: false}
  - call: get_workflow_details
    args: {name: 410a375f-2e64-4eb5-ba3d-58dd40535d9e, path: /}
    expect:
      result: {items: [{path: version, value: 10}, {path: activities}], truncated: true}
  # An outline shortens a long name.
  - call: get_workflow_details
    args: {name: Gate_CheckIn, path: activities, offset: 7}
    expect:
      result: {items: [{path: activities/7}], truncated: true}
      contains: [Ask the guard whether]
  # An error or a hint that quotes a long argument is cut too.
  - call: query_wms_entities
    args:
      entity_type: Visit
      order_by:
        - &pasted |
          Please look at the yard for me, because the carrier says that a trailer has been waiting since the morning.
          The guard could not find its appointment, and the pass was never printed. It may be the one with the torn
          wrap on pallet 33, or the one that was shunted so often. Sort them by when they came, the latest first,
          and tell me which setting decides how long a trailer may stay before somebody in the office is told about it.
          Last week the same thing happened at the second dock, and nobody there could say who had changed what.
    expect:
      error: invalid_argument
      contains: [characters cut]
  - call: get_system_parameters
    args: {query: *pasted}
    expect:
      result: {total: 0}
      contains: [No parameter holds every word, characters cut]
  # Texts are cut to 80 characters, and no further, before a member is dropped.
  - call: call_query_api
    args:
      expression: >-
        Context.Inspections.Where(i => i.Code == "I-2").Select(i => i.Report.Substring(0, 160))
        .Select(r => new { A = r, B = r, C = r, D = r, E = r, F = r, G = r, H = r, I = r, J = r, K = r, L = r, M = r })
    expect:
      result: {count: 1, truncated: true}
      contains: ["[… 80 characters cut]", more cut]
  # Warnings get a quarter of the budget, so one that quotes a long value leaves room for the answer.
  - call: count_wms_entities
    args:
      entity_type: Visit
      filters:
        - field: Carrier
          value: >-
            [Northway, Northway Express, Northway Cold Chain, Northway Parcels, Northway Bulk, Northway Overnight,
            Rutas Demo, Rutas Demo Norte, Rutas Demo Sur, Rutas Demo Levante, Rutas Demo Frio, Rutas Demo Urgente,
            Transports Exemple, Transports Exemple Lyon, Transports Exemple Lille, Transports Exemple Frais,
            Muster Spedition, Muster Spedition Nord, Muster Spedition West, Muster Spedition Express]
    expect:
      result: {total: 0}
      contains: [was compared with the text, Transports Exemple Frais, characters cut]
