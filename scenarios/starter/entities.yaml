# A scenario is a list of tool calls. `wmsdiag record` plays it on your tenant, and `wmsdiag run` replays it offline.
# `expect` holds what is true of any tenant. The snapshot locks the rest of each answer.
title: The tenant lists its entities, and a name that is not among them is never sent
steps:
  - call: get_entity_metadata
    expect:
      contains: [table_name]
  - call: query_wms_entities
    args: {entity_type: NoSuchEntity, limit: 3}
    expect:
      error: unknown_entity
      requests: 0
  # To lock rows of your own, name an entity from the first step, and record again:
  # - call: query_wms_entities
  #   args: {entity_type: Container, limit: 3}
