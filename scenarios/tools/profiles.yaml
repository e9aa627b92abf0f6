title: A switch starts with fresh caches
steps:
  - call: list_wms_profiles
  - call: get_entity_metadata
    args: {entity_type: Alias}
  - call: switch_wms_profile
    args: {profile: demo}
  - call: get_current_wms_profile
    expect:
      result: {name: demo}
  - call: get_entity_metadata
    args: {entity_type: Alias}
    expect:
      requests: 1
