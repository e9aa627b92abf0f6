title: A trace shows the lock on a task's location and the hold on its lot, and no other row that shares them
steps:
  - call: trace_code
    args: {code: SO-1, entity_type: Order, profile: simulated}
    expect:
      result:
        items:
          - {entity: Order}
          - {entity: Task, row: {Id: 1}}
          - {entity: Location}
          - {entity: Hold, row: {LotNumber: L-7}}
          - {entity: Veto, depth: 3, row: {Reason: Bent beam}}
        total: 5
        truncated: false
