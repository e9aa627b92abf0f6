title: Rows that point to nothing are found, and not purged history or unset links
steps:
  - call: run_checks
    note: B-1 is only in the other warehouse. Twelve old moves have lost their pallets to a purge, and one recent move has.
    args: {checks: [orphans], entity_type: Move}
    expect:
      result:
        total: 2
        not_checked: []
        items: [{field: PalletId, count: 1, examples: [{Id: 55}]}, {field: LocationCode, count: 1, examples: [{Id: 20}]}]
