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
  # A GUID is found in Guid fields, however it is spelt.
  - call: search_wms_data
    args: {entity_type: Container, query: "{794EF00A-2604-48E1-83AB-858F3C3B2B39}"}
    expect:
      result: {items: [{Code: C-00077}], total: 1, hint: null}
  - call: search_wms_data
    args: {entity_type: Container, query: 794ef00a260448e183ab858f3c3b2b39}
    expect:
      result: {items: [{Code: C-00077}], total: 1}
  - call: search_wms_data
    args: {entity_type: Customer, query: "null"}
    expect:
      result: {total: 0}
      contains: [To find empty fields]
  - call: search_wms_data
    args: {entity_type: Customer, query: no such text}
    expect:
      result: {total: 0}
      contains: [No text field holds that]
  - call: search_wms_data
    args: {entity_type: Customer, query: no such text, offset: 1}
    expect:
      result: {total: null, hint: null}
  # Brackets are dropped only around a GUID.
  - call: search_wms_data
    args: {entity_type: Customer, query: (CU-003)}
    expect:
      result: {total: 0}
