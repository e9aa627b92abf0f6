title: When the Metadata API gives no fields, their types come from a row or from the filter's value
demo:
  application: DemoYard
  max_result_chars: 2000
  endpoints: {fields: {path: "/ApplicationService/api/Metadata/Missing?entityName={entity}"}}
steps:
  - call: get_entity_schema
    args: {entity_type: Parameter}
    expect:
      result: {items: [{name: Id, type: Guid}, {name: Code, type: String}], hint: null}
      contains: [inferred from one row]
  # The row has a null here, which shows no type.
  - call: count_wms_entities
    args: {entity_type: Parameter, filters: [{field: DefaultValue, op: starts_with, value: 6}]}
    expect:
      result: {total: 0}
  - call: count_wms_entities
    args: {entity_type: Parameter, filters: [{field: DefaultValue, op: ge, value: "05:00"}]}
    expect:
      result: {total: 1}
  - call: get_entity_schema
    args: {entity_type: Seal}
    expect:
      result: {items: []}
      contains: [the table has no row]
  # The warning is cut, and the error is not.
  - call: query_wms_entities
    args: {entity_type: Parameter, fields: [Cdoe]}
    expect:
      result: {error: {suggestions: [Code]}}
      error: unknown_field
      contains: [The Metadata API failed, characters cut]
