title: With no window, an incident is captured with the last of the logs
steps:
  - call: capture_incident
    args: {name: fall, codes: [PAL-1], profile: simulated}
    expect: {result: {holds: {partial_tables: {Pallet: 1, Task: 1}}}}
