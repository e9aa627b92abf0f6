title: An index with documents is paged by its total, and a document that is too large is cut
# The demo tenant reads this made-up key, to search the yard's index. That gives three documents at a time.
demo:
  application: DemoYard
  max_result_chars: 2800
  endpoints: {search: {body: {Application: "{application}", Query: "{query}", Take: "{take}", Skip: "{skip}"}}}
steps:
  - call: generic_search
    args: {query: visit, limit: 2}
    expect:
      result: {items: [{Code: V-1}, {Code: V-2}], total: 5, next_offset: 2}
  - call: generic_search
    args: {query: visit, offset: 2}
    expect:
      result: {items: [{Code: V-3}, {Code: V-4}, {Code: V-5}], total: 5, next_offset: null, truncated: false}
  # The tenant ends this page before the limit does.
  - call: generic_search
    args: {query: visit, offset: 1}
    expect:
      result: {count: 3, total: 5, next_offset: 4}
  - call: generic_search
    args: {query: visit, offset: 5}
    expect:
      result: {items: [], total: 5, next_offset: null, hint: null}
  - call: generic_search
    args: {query: northway, limit: 3}
    expect:
      result: {count: 3, total: 3, next_offset: null}
  - call: generic_search
    args: {query: wrap torn}
    expect:
      result: {items: [{Code: I-2}], truncated: true}
      contains: [Wrap torn, characters cut]
  - call: generic_search
    args: {query: temperatures}
    expect:
      result: {items: [{Code: TR-1, Reading000: 4}], truncated: true, next_offset: null}
      contains: [more cut]
  # Its moves are nested 210 deep.
  - call: generic_search
    args: {query: shunted}
    expect:
      result: {items: [{Code: TR-2}], truncated: true}
      contains: [1 more cut]
