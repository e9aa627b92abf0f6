title: "A13: an index without a match gives total 0 and a hint, and no index status"
report: reports/field-report.md
steps:
  - call: generic_search
    args: {query: nomatch7f3a9c}
    expect:
      result: {total: 0, items: []}
      contains: [search_wms_data]
