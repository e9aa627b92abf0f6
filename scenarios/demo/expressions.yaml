title: A LINQ expression gives rows in pages, or one value
steps:
  - call: call_query_api
    args: {expression: Context.Products.OrderBy(p => p.Code), select_expression: p => p.Code, limit: 2, profile: demo}
    expect:
      result: {items: [{Code: P-0001}, {Code: P-0002}], next_offset: 2}
  - call: call_query_api
    args: {expression: Context.Products.OrderBy(p => p.Code), select_expression: p => p.Code, limit: 2, offset: 2}
    expect:
      result: {items: [{Code: P-0003}, {Code: P-0004}], next_offset: 4}
  - call: call_query_api
    args: {expression: Context.Stocks.Sum(s => s.Quantity)}
    expect:
      result: {table_name: Stocks, value: 37827}
  - call: call_query_api
    args: {expression: Context.Stocks.Count(), select_expression: s => s.Code}
    expect:
      error: invalid_argument
  # Groups have no key to order them by.
  - call: call_query_api
    args:
      expression: "Context.OutboundOrders.GroupBy(o => o.Status).Select(g => new { g.Key, Orders = g.Count() })"
      limit: 3
    expect:
      result: {items: [{Key: Shipped, Orders: 41}], total: 3}
  - call: call_query_api
    args:
      expression: "Context.OutboundOrders.GroupBy(o => o.Status).Select(g => new { g.Key, Orders = g.Count() })"
      limit: 2
    expect:
      contains: [Pages may repeat or miss rows]
  - call: call_query_api
    args:
      expression: "Context.OutboundOrders.GroupBy(o => o.Status).Select(g => new { g.Key, Orders = g.Count() })"
      offset: 2
    expect:
      result: {count: 1}
      contains: [Pages may repeat or miss rows]
  - call: call_query_api
    args: {expression: Context.Products.Where(p => !p.IsActive), select_expression: p => p.Cdoe}
    expect:
      error: unknown_field
  - call: call_query_api
    args: {expression: Context.Products.Where(p => p.UnitWeight > 5).Max(p => p.UnitWeight)}
    expect:
      error: http_error
      result: {error: {http: {status: 500}}}
  - call: call_query_api
    args: {expression: 'Context.Products.Single(p => p.Code == "P-0001")', select_expression: p => p.Code}
    expect:
      result: {items: [{Code: P-0001}], total: 1}
  - call: call_query_api
    args: {expression: Context.Products.Single(p => p.IsActive), limit: 1}
    expect:
      error: invalid_argument
      contains: [more than one row]
  # The table has this field, but the rows no longer do. It must not come back as a column of nulls.
  - call: call_query_api
    args: {expression: "Context.Products.Select(p => new { p.Code })", select_expression: p => p.IsActive, limit: 1}
    expect:
      error: unknown_field
