title: Rows come out flat and plain, however .NET has serialized them
steps:
  - call: query_wms_entities
    args: {entity_type: Pallet, profile: simulated}
    expect:
      result: {items: [{Id: 1, Owner.Code: ACME, Tare: 25}, {Id: 2, Owner.Code: ACME, Tags: [cold]}]}
      contains: a reference back
      not_contains: $
  - call: query_wms_entities
    args: {entity_type: Pallet, fields: [Code]}
    expect: {result: {items: [{Code: null}]}}
  - call: call_query_api
    args: {expression: 'Context.Pallets', select_expression: "x => new { Who = x.Id }"}
    expect: {result: {items: [{Who: 1}, {Who: 2}]}}
  - call: query_wms_entities
    args: {entity_type: Chain}
    expect: {result: {truncated: true}, contains: a further object cut}
  - call: query_wms_entities
    args: {entity_type: Grid}
    expect: {result: {items: [{Id: 1, Code: G-1}, {Id: 2, Code: G-2}]}}
  - call: query_wms_entities
    args: {entity_type: Ragged}
    expect: {error: unexpected_response, contains: do not match the names}
  - call: query_wms_entities
    args: {entity_type: Twin}
    expect: {error: unexpected_response, contains: do not match the names}
  - call: call_query_api
    args: {expression: 'Context.Bares'}
    expect: {result: {items: [{Value: [1, B-1]}]}, contains: Rows came as lists}
  - call: query_wms_entities
    args: {entity_type: Lost}
    expect: {error: unexpected_response, contains: that it does not hold}
  - call: query_wms_entities
    args: {entity_type: Stamp}
    expect:
      result:
        items: [{At: "2026-08-24T09:15:00Z"}, {At: "2026-08-24T11:15:00.250+02:00"}, {At: "2026-08-24T05:45:00-03:30"}]
  - call: query_wms_entities
    args: {entity_type: Wrapped}
    expect: {error: unexpected_response, contains: has no list at}
  - call: query_wms_entities
    args: {entity_type: Stranger}
    expect: {error: unexpected_response, contains: has rows without Id or Code}
