title: A type takes its literal however the metadata spells it
steps:
  - call: query_wms_entities
    args: {entity_type: Item, fields: [Id], filters: [{field: Units, value: many}], profile: simulated}
    expect: {error: invalid_argument, contains: [a whole number]}
  - call: query_wms_entities
    args: {entity_type: Item, fields: [Id], filters: [{field: Serial, value: -1}]}
    expect: {error: invalid_argument, contains: [not negative]}
  - call: query_wms_entities
    args: {entity_type: Item, fields: [Id], filters: [{field: Serial, value: '18446744073709551616'}]}
    expect: {error: invalid_argument, contains: [not negative]}
  - call: query_wms_entities
    args: {entity_type: Item, fields: [Id], filters: [{field: Ref, value: none}]}
    expect: {error: invalid_argument, contains: [a GUID]}
  - call: query_wms_entities
    args: {entity_type: Item, fields: [Id], filters: [{field: Wait, value: soon}]}
    expect: {error: invalid_argument, contains: [a duration]}
  - call: query_wms_entities
    args: {entity_type: Item, fields: [Id], filters: [{field: IsOpen, value: 'yes'}]}
    expect: {error: invalid_argument, contains: [true or false]}
  - call: query_wms_entities
    args: {entity_type: Item, fields: [Id], filters: [{field: Price, value: free}]}
    expect: {error: invalid_argument, contains: [28 digits]}
  - call: query_wms_entities
    args: {entity_type: Item, fields: [Id], filters: [{field: Serial, value: '18446744073709551615'}]}
    expect: {sent: ['18446744073709551615']}
  - call: query_wms_entities
    args: {entity_type: Item, fields: [Id], filters: [{field: Serial, value: 0}]}
    expect: {sent: [Serial == 0]}
  - call: query_wms_entities
    args: {entity_type: Item, fields: [Id], filters: [{field: Wait, value: '2.01:30:05.25'}]}
    expect: {sent: [TimeSpan(1782052500000)]}
  - call: query_wms_entities
    args: {entity_type: Item, fields: [Id], filters: [{field: Wait, value: -PT1M}]}
    expect: {sent: [TimeSpan(-600000000)]}
  - call: query_wms_entities
    args: {entity_type: Item, fields: [Id], filters: [{field: IsOpen, value: 'TRUE'}]}
    expect: {sent: [IsOpen == true]}
  - call: query_wms_entities
    args: {entity_type: Item, fields: [Id], filters: [{field: event, value: 1}]}
    expect: {sent: ['@event == 1']}
