title: A field that is named like another table's key points to it, with the rest of that key
steps:
  - call: find_usages
    args: {name: Material, profile: simulated}
    expect: {result: {total: 3}, contains: Stock.MatNr -> Material.MatNr, not_contains: Forecast}
  - call: find_usages
    args: {name: Bin}
    expect:
      result: {total: 3}
      contains: ['Move(ToWarehouse, ToLgpla)', 'Relabel(BinWarehouse, BinLgpla)', Count.Lgpla]
  - call: find_usages
    args: {name: Delivery}
    expect: {result: {total: 3}}
  - call: find_usages
    args: {name: DeliveryItem}
    expect: {result: {total: 2}, contains: 'Pack(Vbeln, Posnr)', not_contains: Orphan}
  - call: find_usages
    args: {name: Invoice}
    expect:
      result: {total: 2}
      contains: ['Credit(OldYear, OldInvoiceNumber)', 'Reminder(YearInvoice, InvoiceNumber)']
  - call: find_usages
    args: {name: Trailer}
    expect: {result: {total: 1}}
  - call: find_usages
    args: {name: Forklift}
    expect: {result: {total: 1}}
  - call: find_usages
    note: Five letters are no abbreviation.
    args: {name: Operator}
    expect: {result: {total: 0}}
  - call: find_usages
    note: It is named after Item too, but it is an order's.
    args: {name: OrderItem}
    expect: {contains: 'Pick(OrderId, OrderItemNumber)'}
