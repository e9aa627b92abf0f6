title: A dictionary that comes three elements at a time has each of them once, or says that it may not
steps:
  - call: get_ad_elements
    args: {element_type: Workflow, profile: simulated}
    expect: {result: {total: 7, truncated: false, warnings: []}}
  - call: get_ad_elements
    note: One is deleted after the first page.
    args: {element_type: Event}
    expect: {result: {total: null, truncated: true}, contains: moved while their pages were read}
  - call: get_ad_elements
    note: One is added after the first page, and a second look at that page finds it.
    args: {element_type: Record}
    expect: {result: {items: [{name: Record0}], total: 8}}
  - call: get_ad_elements
    note: Its pages overlap, so it is read again in one page.
    args: {element_type: Validator}
    expect: {result: {count: 7}, items: {unique: [name]}}
  - call: get_ad_elements
    args: {element_type: View}
    expect: {error: unexpected_response, contains: repeats its first page}
  - call: get_ad_elements
    args: {element_type: Report}
    expect: {error: unexpected_response, contains: repeats a page}
