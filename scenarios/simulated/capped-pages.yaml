title: A tenant that gives three rows at a time is read to the end, or the answer says why not
steps:
  - call: query_wms_entities
    args: {entity_type: Pallet, profile: simulated}
    expect: {result: {total: 7, truncated: false, warnings: []}, items: {unique: [Id], sorted_by: [Id]}}
  - call: query_wms_entities
    args: {entity_type: Pallet, offset: 2, limit: 4}
    expect: {result: {items: [{Id: 3}, {Id: 6}], next_offset: 6}}
  - call: query_wms_entities
    note: Rows that are alike are not taken for a page that came again.
    args: {entity_type: Alike}
    expect: {result: {total: 7, warnings: []}}
  - call: query_wms_entities
    args: {entity_type: Shrinking}
    expect: {result: {total: null, truncated: true}, contains: the rows changed}
  - call: query_wms_entities
    args: {entity_type: Growing}
    expect: {result: {total: null, truncated: true}, contains: the rows changed, items: {unique: [Id]}}
  - call: query_wms_entities
    args: {entity_type: Stuck}
    expect: {result: {count: 3, total: null}, contains: It ignores Skip}
  - call: query_wms_entities
    note: It ignores Skip too, but its count shows that nothing follows.
    args: {entity_type: Short}
    expect: {result: {total: 3, truncated: false}}
  - call: query_wms_entities
    args: {entity_type: Uncounted}
    expect: {result: {count: 3, total: null}}
  - call: query_wms_entities
    args: {entity_type: Fragile}
    expect: {result: {count: 3, total: null}, contains: is not supported}
  - call: call_query_api
    args: {expression: 'Context.Pallets.OrderBy(x => x.Id).Take(5).Skip(2)'}
    expect: {result: {items: [{Id: 3}, {Id: 5}], total: 3}, requests: 1}
