title: A page that is not the one asked for is refused or flagged
steps:
  - call: query_wms_entities
    args: {entity_type: Pallet, limit: 2, profile: simulated}
    expect: {result: {items: [{Id: 1}, {Id: 2}], next_offset: 2}}
  - call: query_wms_entities
    args: {entity_type: Pallet, limit: 2, offset: 2}
    expect: {result: {total: null, truncated: true}, contains: the same rows at offset 2 as at offset 0}
  - call: query_wms_entities
    args: {entity_type: Pallet, limit: 2}
    expect: {result: {next_offset: 2}, contains: the same rows at offset 0 as at offset 2}
  - call: query_wms_entities
    args: {entity_type: Alike, limit: 1}
    expect: {result: {count: 1}}
  - call: query_wms_entities
    args: {entity_type: Alike, limit: 1, offset: 1}
    expect: {result: {next_offset: 2}, contains: Unless the rows really are alike}
  - call: call_query_api
    args: {expression: 'Context.Pallets.Select(x => new { x.Code }).Distinct()', limit: 1, offset: 2}
    expect: {error: unexpected_response, contains: End the expression in an OrderBy}
  - call: generic_search
    args: {query: uncounted, limit: 1}
    expect: {result: {total: null}, contains: has no total}
  - call: generic_search
    args: {query: repeating, limit: 2, offset: 2}
    expect: {error: unexpected_response, contains: ignores Skip}
  - call: generic_search
    args: {query: overflowing, limit: 2, offset: 2}
    expect: {error: unexpected_response, contains: ignores Skip}
  - call: generic_search
    args: {query: hollow}
    expect: {result: {count: 0, total: 3, truncated: true}, contains: gave none at offset 0}
