title: A dump of one pallet answers as far as it goes, and says what it lacks
steps:
  - call: trace_code
    args: {code: PAL-MAD, depth: 1, profile: "dump:part"}
    expect:
      result:
        items: [{entity: Pallet, row: {Code: PAL-MAD}}, {entity: Location, row: {Code: A-01}}]
        coverage: partial
  - call: count_wms_entities
    args: {entity_type: Pallet}
    expect: {result: {coverage: partial}, contains: only some rows of Pallets}
  - call: compare_profiles
    args: {other: simulated, entity_type: Pallet}
    expect: {result: {total: 0, truncated: true}, contains: has only some rows of the table}
