title: A link of several columns means one row
steps:
  - call: trace_code
    args: {code: PICK-1, entity_type: Pick, profile: simulated}
    expect:
      result: {items: [{entity: SalesOrderLine, row: {Company: ES, LineNo: 2}}, {entity: Product, row: {Sku: NUT}}]}
      items: {none: {row: {Company: FR}}}
  - call: trace_code
    note: The claim has no company, but repeats the order's type.
    args: {code: SO-1, entity_type: SalesOrder, filters: [{field: Company, value: FR}]}
    expect: {result: {items: [{entity: Claim, row: {Code: CLAIM-1}}], total: 5}, items: {none: {row: {Company: ES}}}}
  - call: trace_code
    note: InvoiceYear is the invoice's, and Year the payment's own.
    args: {code: PAY-1, entity_type: Payment, depth: 1}
    expect: {result: {items: [{entity: Invoice, row: {Year: 2025}}], total: 2}}
  - call: trace_code
    args: {code: TICKET-1, depth: 1}
    expect: {result: {items: [{entity: Voucher}, {entity: Refund}, {entity: Refund}], total: 3}}
