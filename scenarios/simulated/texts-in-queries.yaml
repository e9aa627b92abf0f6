title: A text is matched as it is written, and a field that cannot be queried is left out of a search
steps:
  - call: query_wms_entities
    args: {entity_type: Label, fields: [Id], filters: [{field: Code, op: contains, value: A_1}], profile: simulated}
    expect: {result: {items: [{Id: 1}, {Id: 3}], count: 2}}
  - call: query_wms_entities
    args: {entity_type: Label, fields: [Id], filters: [{field: Code, op: starts_with, value: A_1}]}
    expect: {result: {items: [{Id: 1}], count: 1}}
  - call: query_wms_entities
    args: {entity_type: Label, fields: [Id], filters: [{field: Code, op: ends_with, value: _1}]}
    expect: {result: {items: [{Id: 1}, {Id: 3}], count: 2}}
  - call: query_wms_entities
    args: {entity_type: Label, fields: [Id], filters: [{field: Code, op: starts_with, value: '[B'}]}
    expect: {result: {items: [{Id: 4}], count: 1}}
  - call: query_wms_entities
    args: {entity_type: Label, fields: [Id], filters: [{field: Code, op: ends_with, value: 0%}]}
    expect: {result: {items: [{Id: 4}], count: 1}}
  - call: query_wms_entities
    args: {entity_type: Label, fields: [Id], filters: [{field: Code, op: gt, value: A_1}]}
    expect: {result: {items: [{Id: 3}, {Id: 4}, {Id: 5}], count: 3}}
  - call: search_wms_data
    args: {entity_type: Label, query: a_1}
    expect: {result: {items: [{Id: 1}, {Id: 3}], count: 2}}
  - call: search_wms_data
    args: {entity_type: Label, query: AÑO}
    expect: {result: {items: [{Id: 5}], count: 1}}
  - call: search_wms_data
    args: {entity_type: Label, query: '{abcdef00-0000-4000-8000-000000000007}'}
    expect: {result: {items: [{Id: 1}, {Id: 2}], count: 2}}
  - call: search_wms_data
    args: {entity_type: Label, query: abcdef00000040008000000000000007}
    expect: {result: {items: [{Id: 1}], count: 1}}
  - call: query_wms_entities
    args: {entity_type: Label, fields: [Id], filters: [{field: Id, value: [1, 5]}], order_by: [-Code]}
    expect: {result: {items: [{Id: 5}, {Id: 1}], count: 2}}
  - call: query_wms_entities
    args: {entity_type: Label, order_by: [Code up]}
    expect: {error: invalid_argument, contains: [should be]}
  - call: query_wms_entities
    args: {entity_type: Label, filters: [{field: Id, value: []}]}
    expect: {error: invalid_argument, contains: [takes 1 to]}
  - call: query_wms_entities
    args: {entity_type: Label, filters: [{field: Id, op: gt, value: [1]}]}
    expect: {error: invalid_argument, contains: [takes one value]}
  - call: query_wms_entities
    args: {entity_type: Tally, order_by: [Units desc]}
    expect: {result: {items: [{Units: 9}, {Units: 5}], count: 2}}
  - call: search_wms_data
    args: {entity_type: Tally, query: ana}
    expect: {result: {items: [{Units: 5}], count: 1}, contains: [Summary]}
  - call: query_wms_entities
    args: {entity_type: Tally, filters: [{field: Summary, value: b}, {field: Units, value: 5}]}
    expect: {error: any}
  - call: call_query_api
    args: {expression: Context.Labels.Count(x => x.Status == Colour.Red)}
    expect: {error: unsafe_expression, contains: [by name]}
  - call: call_query_api
    args: {expression: Context.Labels.Select(x => TaskStatus.Open)}
    expect: {error: unsafe_expression}
  - call: call_query_api
    args: {expression: 'Context.Labels.Select(x => new { Red = x.Id }).Count(p => p.Red == DarkRed.One)'}
    expect: {error: unsafe_expression}
