title: Without an entity, a search finds a code inside long texts, and says where it could not look
steps:
  - call: search_wms_data
    args: {query: SO-77, profile: simulated}
    expect:
      result:
        items:
          - {entity: Inbox, code: 1, field: Payload, also_in: [{field: ErrorText, snippet: SO-77 has no carrier}]}
          - {entity: Order, code: SO-77, field: Code}
        not_searched: [{names: [Call]}]
        total: null
        truncated: true
      contains: [<No>so-77</No>]
      not_contains: [<Orders>]
  - call: search_wms_data
    args: {query: SO-77, entity_type: "", offset: 5001}
    expect: {error: invalid_argument}
