title: Text searches ignore case, and come in pages
steps:
  - call: search_wms_data
    args: {entity_type: Product, query: GREEN TEA, limit: 2, profile: demo}
    expect:
      result: {items: [{Code: P-0016}, {Code: P-0014}], next_offset: 2}
  - call: search_wms_data
    args: {entity_type: Product, query: GREEN TEA, limit: 2, offset: 2}
    expect:
      result: {items: [{Code: P-0013}, {Code: P-0015}], total: 4, next_offset: null}
  - call: search_wms_data
    args: {entity_type: Customer, query: LÜBECK}
    expect:
      result: {items: [{Code: CU-003}], total: 1}
  - call: search_wms_data
    args: {entity_type: Customer, query: ü}
    expect:
      result: {items: [{Code: CU-003}], total: 1}
  # The demo tenant's index is empty. Only a first page can show that.
  - call: search_wms_data
    args: {entity_type: Customer, query: cu-00, limit: 5}
    expect:
      result: {count: 5, total: null, next_offset: 5}
  - call: generic_search
    args: {query: SO-1042, limit: 2, profile: demo}
    expect:
      result: {items: [], total: 0, next_offset: null}
      contains: [it may be empty]
  - call: generic_search
    args: {query: SO-1042, limit: 2, offset: 2}
    expect:
      result: {items: [], total: 0, next_offset: null, hint: null}
