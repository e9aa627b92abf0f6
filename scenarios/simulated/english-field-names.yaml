title: A field points to the entity that its name means, unless it counts things or is someone else's code
steps:
  - call: find_usages
    args: {name: Location, profile: simulated}
    expect:
      result: {total: 8}
      contains:
        - Putaway.LocationIdTo -> Location.Id
        - Sign.LocationName -> Location.Name
        - Survey.LocationNo -> Location.Code
      not_contains: [Census, Legacy]
  - call: find_usages
    args: {name: Container}
    expect:
      result: {total: 4}
      contains: [Weighing.SourceLpn -> Container.Lpn, Booking.CustomerContainerId]
      not_contains: Manifest
  - call: find_usages
    args: {name: ReceiptHeader}
    expect: {result: {total: 4}, contains: ReceiptLine.DocumentNo -> ReceiptHeader.Number}
  - call: find_usages
    args: {name: ReceiptLine}
    expect:
      result: {total: 3}
      contains: 'Damage(ReceiptNumber, Line) -> ReceiptLine(DocumentNo, Position)'
      not_contains: [Downtime, Sample]
  - call: find_usages
    args: {name: YardDoor}
    expect: {contains: [Visit.DoorId -> YardDoor.DoorId, Gatepass.DoorYardCode -> YardDoor.DoorCode]}
  - call: find_usages
    note: A code is not a name.
    args: {name: Category}
    expect: {result: {items: [{name: Tariff}], total: 1}}
