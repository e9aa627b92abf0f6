title: A filter takes each value that its field can hold, and no other
steps:
  - call: query_wms_entities
    args:
      entity_type: Item
      fields: [Id]
      filters: [{field: Big, op: eq, value: '9223372036854775807'}]
      profile: simulated
    expect: {result: {items: [{Id: 1}], count: 1}}
  - call: query_wms_entities
    args: {entity_type: Item, fields: [Id], filters: [{field: Big, op: eq, value: '9223372036854775808'}]}
    expect: {error: invalid_argument, contains: [whole number]}
  - call: query_wms_entities
    args: {entity_type: Item, fields: [Id], filters: [{field: Big, op: eq, value: '-9223372036854775808'}]}
    expect: {result: {items: [{Id: 2}], count: 1}}
  - call: query_wms_entities
    args: {entity_type: Item, fields: [Id], filters: [{field: Big, op: eq, value: '-9223372036854775809'}]}
    expect: {error: invalid_argument, contains: [whole number]}
  - call: query_wms_entities
    args: {entity_type: Item, fields: [Id], filters: [{field: Big, op: eq, value: '1.5'}]}
    expect: {error: invalid_argument, contains: [whole number]}
  - call: query_wms_entities
    args: {entity_type: Item, fields: [Id], filters: [{field: Id, op: eq, value: '2.0'}]}
    expect: {result: {items: [{Id: 2}], count: 1}}
  - call: query_wms_entities
    args: {entity_type: Item, fields: [Id], filters: [{field: Price, op: lt, value: '79228162514264337593543950335'}]}
    expect: {result: {items: [{Id: 1}, {Id: 2}], count: 2}}
  - call: query_wms_entities
    args: {entity_type: Item, fields: [Id], filters: [{field: Price, op: lt, value: '79228162514264337593543950336'}]}
    expect: {error: invalid_argument, contains: [28 digits]}
  - call: query_wms_entities
    args: {entity_type: Item, fields: [Id], filters: [{field: Price, op: gt, value: 1e-28}]}
    expect: {result: {items: [{Id: 1}, {Id: 2}], count: 2}}
  - call: query_wms_entities
    args: {entity_type: Item, fields: [Id], filters: [{field: Price, op: gt, value: 1e-29}]}
    expect: {error: invalid_argument, contains: [28 digits]}
  - call: query_wms_entities
    args: {entity_type: Item, fields: [Id], filters: [{field: Price, op: eq, value: '1,5'}]}
    expect: {error: invalid_argument, contains: [a dot]}
  - call: query_wms_entities
    args: {entity_type: Item, fields: [Id], filters: [{field: Code, op: eq, value: 17}]}
    expect: {result: {items: [{Id: 1}], count: 1}}
  - call: query_wms_entities
    args: {entity_type: Item, fields: [Id], filters: [{field: Code, op: eq, value: true}]}
    expect: {error: invalid_argument, contains: ['text, in quotes']}
  - call: query_wms_entities
    args: {entity_type: Item, fields: [Id], filters: [{field: Code, op: eq, value: a"\ñ}]}
    expect: {result: {items: [{Id: 2}], count: 1}}
  - call: query_wms_entities
    args: {entity_type: Item, fields: [Id], filters: [{field: Code, op: eq, value: 'null'}]}
    expect: {result: {count: 0}, contains: [compared with the text]}
  - call: query_wms_entities
    args: {entity_type: Item, fields: [Id], filters: [{field: Big, op: eq, value: 'null'}]}
    expect: {result: {count: 0}}
  - call: query_wms_entities
    args: {entity_type: Item, fields: [Id], filters: [{field: Big, op: gt, value: null}]}
    expect: {error: invalid_argument, contains: [cannot compare with null]}
  - call: query_wms_entities
    args: {entity_type: Item, fields: [Id], filters: [{field: Big, op: contains, value: '1'}]}
    expect: {error: invalid_argument, contains: [does not apply]}
  - call: query_wms_entities
    args:
      entity_type: Item
      fields: [Id]
      filters:
        - {field: Big, op: eq, value: xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx}
    expect: {error: invalid_argument, contains: [does not fit]}
  - call: query_wms_entities
    args:
      entity_type: Item
      fields: [Id]
      filters:
        - {field: Big, op: eq, value: xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx}
    expect: {error: invalid_argument, contains: [does not fit]}
  - call: query_wms_entities
    args: {entity_type: Item, fields: [Id], filters: [{field: Weight, op: eq, value: 0.5}]}
    expect: {result: {items: [{Id: 1}], count: 1}}
  - call: query_wms_entities
    args: {entity_type: Item, fields: [Id], filters: [{field: Weight, op: gt, value: 0.1}]}
    expect: {result: {items: [{Id: 1}, {Id: 2}], count: 2}}
  - call: query_wms_entities
    args: {entity_type: Item, fields: [Id], filters: [{field: Weight, op: ne, value: 0.1}]}
    expect: {result: {items: [{Id: 1}, {Id: 2}], count: 2}}
  - call: query_wms_entities
    args: {entity_type: Item, fields: [Id], filters: [{field: Weight, op: le, value: 3.4e38}]}
    expect: {result: {items: [{Id: 1}, {Id: 2}], count: 2}}
  - call: query_wms_entities
    args: {entity_type: Item, fields: [Id], filters: [{field: Volume, op: eq, value: 2}]}
    expect: {result: {items: [{Id: 2}], count: 1}}
  - call: query_wms_entities
    args: {entity_type: Item, fields: [Id], filters: [{field: At, op: eq, value: '2026-08-24T09:00:00.003'}]}
    expect: {result: {items: [{Id: 1}], count: 1}}
  - call: query_wms_entities
    args: {entity_type: Item, fields: [Id], filters: [{field: At, op: gt, value: '2026-08-24T09:00:00.003'}]}
    expect: {result: {items: [{Id: 2}], count: 1}}
  - call: query_wms_entities
    args: {entity_type: Item, fields: [Id], filters: [{field: At, op: ge, value: '2026-08-24T09:00:00.003'}]}
    expect: {result: {items: [{Id: 1}, {Id: 2}], count: 2}}
  - call: query_wms_entities
    args: {entity_type: Item, fields: [Id], filters: [{field: At, op: lt, value: '2026-08-24T09:00:00.007'}]}
    expect: {result: {items: [{Id: 1}], count: 1}}
  - call: query_wms_entities
    args: {entity_type: Item, fields: [Id], filters: [{field: At, op: le, value: '2026-08-24T09:00:00.007'}]}
    expect: {result: {items: [{Id: 1}, {Id: 2}], count: 2}}
  - call: query_wms_entities
    args: {entity_type: Item, fields: [Id], filters: [{field: At, op: ne, value: '2026-08-24T09:00:00.007'}]}
    expect: {result: {items: [{Id: 1}], count: 1}}
  - call: query_wms_entities
    args: {entity_type: Item, fields: [Id], filters: [{field: At, op: gt, value: '2026-08-24T09:00:00.0030001'}]}
    expect: {result: {items: [{Id: 2}], count: 1}}
  - call: query_wms_entities
    args: {entity_type: Item, fields: [Id], filters: [{field: At, op: le, value: '9999-12-31'}]}
    expect: {result: {items: [{Id: 1}, {Id: 2}], count: 2}}
  - call: query_wms_entities
    args: {entity_type: Item, fields: [Id], filters: [{field: At, op: gt, value: '9999-12-30'}]}
    expect: {result: {count: 0}}
  - call: query_wms_entities
    args: {entity_type: Item, fields: [Id], filters: [{field: At, op: eq, value: /Date(1787562000007+0000)/}]}
    expect: {result: {items: [{Id: 2}], count: 1}}
  - call: query_wms_entities
    args: {entity_type: Item, fields: [Id], filters: [{field: At, op: eq, value: /Date(1787574600003-0330)/}]}
    expect: {result: {items: [{Id: 1}], count: 1}}
  - call: query_wms_entities
    args: {entity_type: Item, fields: [Id], filters: [{field: At, op: eq, value: '2026-02-30'}]}
    expect: {error: invalid_argument, contains: [does not fit]}
  - call: query_wms_entities
    args: {entity_type: Item, fields: [Id], filters: [{field: Seen, op: eq, value: '2026-08-24T12:30:00Z'}]}
    expect: {result: {items: [{Id: 1}], count: 1}}
  - call: query_wms_entities
    args: {entity_type: Item, fields: [Id], filters: [{field: Seen, op: eq, value: '2026-08-24T09:00:00'}]}
    expect: {error: invalid_argument, contains: [with its offset]}
  - call: query_wms_entities
    args: {entity_type: Item, fields: [Id], filters: [{field: Seen, op: eq, value: '2026-08-24+02:00'}]}
    expect: {result: {items: [{Id: 1}], count: 1}}
  - call: query_wms_entities
    args: {entity_type: Item, fields: [Id], filters: [{field: Seen, op: eq, value: '2026-08-24'}]}
    expect: {result: {items: [{Id: 1}, {Id: 2}], count: 2}, contains: [day in UTC]}
