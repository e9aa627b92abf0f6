title: Tables may be joined by a key or by a few rows, and are never multiplied
steps:
  - call: call_query_api
    args: {expression: Context.Orders.SelectMany(o => Context.Lines).Count(), profile: 'dump:part'}
    expect: {error: unsafe_expression}
  - call: call_query_api
    note: A table counts as 1,000 rows, and a loop may give 100,000.
    args: {expression: Context.Orders.SelectMany(o => Context.Lines.Take(100)).Count()}
    expect: {result: {value: 9}}
  - call: call_query_api
    args: {expression: Context.Orders.SelectMany(o => Context.Lines.Take(101)).Count()}
    expect: {error: unsafe_expression}
  - call: call_query_api
    args: {expression: Context.Orders.SelectMany(o => Context.Lines.Where(l => l.OrderId == o.Id)).Count()}
    expect: {result: {value: 3}}
  - call: call_query_api
    args:
      expression: Context.Orders.SelectMany(o => Context.Lines.Where(l => l.OrderId == o.Id && l.Units > 5)).Count()
    expect: {result: {value: 2}}
  - call: call_query_api
    args:
      expression: Context.Orders.SelectMany(o => Context.Lines.Where(l => l.OrderId == o.Id || l.Units > 5)).Count()
    expect: {error: unsafe_expression}
  - call: call_query_api
    args:
      expression: Context.Orders.SelectMany(o => Context.Lines.Where(l => l.OrderId == o.Id || l.Id == o.Id)).Count()
    expect: {result: {value: 5}}
  - call: call_query_api
    args: {expression: Context.Orders.SelectMany(o => Context.Lines.Where(l => l.OrderId != o.Id)).Count()}
    expect: {error: unsafe_expression}
  - call: call_query_api
    args: {expression: Context.Orders.SelectMany(o => Context.Lines.Where(l => l.OrderId * 2 == o.Id)).Count()}
    expect: {result: {value: 2}}
  - call: call_query_api
    args: {expression: Context.Orders.SelectMany(o => Context.Lines.Where(l => l.OrderId * 0 == o.Id)).Count()}
    expect: {error: unsafe_expression}
  - call: call_query_api
    args: {expression: Context.Orders.SelectMany(o => Context.Lines.Where(l => l.OrderId - l.Id == o.Id)).Count()}
    expect: {error: unsafe_expression}
  - call: call_query_api
    args: {expression: Context.Orders.SelectMany(o => Context.Lines.Where(l => l.OrderId + 1 == o.Id)).Count()}
    expect: {result: {value: 3}}
  - call: call_query_api
    args: {expression: Context.Orders.SelectMany(o => Context.Lines.Where(l => l.OrderId % 2 == o.Id)).Count()}
    expect: {error: unsafe_expression}
  - call: call_query_api
    args: {expression: Context.Orders.SelectMany(o => Context.Lines.Where(l => l.OrderId == l.Id)).Count()}
    expect: {error: unsafe_expression}
  - call: call_query_api
    args:
      expression: Context.Orders.SelectMany(o => Context.Lines.Where(l => o.Code.StartsWith(l.Id.ToString()))).Count()
    expect: {result: {value: 0}}
  - call: call_query_api
    args:
      expression: Context.Orders.SelectMany(o => Context.Lines, (o, l) => new { o, l }).Count(p => p.o.Id == p.l.OrderId)
    expect: {result: {value: 3}}
  - call: call_query_api
    args: {expression: 'Context.Orders.Join(Context.Lines, o => o.Id, l => l.OrderId, (o, l) => l.Units).Sum()'}
    expect: {result: {value: 21}}
  - call: call_query_api
    args: {expression: 'Context.Orders.Join(Context.Lines, o => 1, l => 1, (o, l) => l.Units).Sum()'}
    expect: {error: unsafe_expression}
  - call: call_query_api
    args:
      expression: Context.Orders.GroupJoin(Context.Lines, o => o.Id, l => l.OrderId, (o, ls) => new { o.Code, N = ls.Count() })
    expect: {result: {items: [{Code: A, N: 2}]}}
  - call: call_query_api
    args: {expression: Context.Orders.Count(o => Context.Lines.Any(l => l.Units > o.Id))}
    expect: {result: {value: 3}}
  - call: call_query_api
    args:
      expression: Context.Orders.Count(o => Context.Lines.Any(l => Context.Lines.Any(m => m.Units > l.Units + o.Id)))
    expect: {error: unsafe_expression}
  - call: call_query_api
    args:
      expression: Context.Orders.Take(100).Count(o => Context.Lines.Any(l => Context.Lines.Any(m => m.Units > l.Units + o.Id)))
    expect: {result: {value: 3}}
  - call: call_query_api
    args:
      expression: Context.Orders.Take(101).Count(o => Context.Lines.Any(l => Context.Lines.Any(m => m.Units > l.Units + o.Id)))
    expect: {error: unsafe_expression}
  - call: call_query_api
    args: {expression: Context.Lines.GroupBy(l => l.OrderId)}
    expect: {error: unsafe_expression}
  - call: call_query_api
    args: {expression: 'Context.Lines.GroupBy(l => l.OrderId, l => l.Units).Select(g => new { g.Key, Most = g.Max() })'}
    expect: {result: {items: [{Key: 1, Most: 7}]}}
  - call: call_query_api
    args:
      expression: Context.Lines.GroupBy(l => l.OrderId).Select(g => new { g.Key, Units = g.Select(l => l.Units).Take(10) })
    expect: {result: {count: 2}}
  - call: call_query_api
    args:
      expression: Context.Lines.GroupBy(l => l.OrderId).Select(g => new { g.Key, Units = g.Select(l => l.Units).Take(11) })
    expect: {error: unsafe_expression}
  - call: call_query_api
    args: {expression: Context.Orders.Concat(Context.Orders).SelectMany(o => Context.Lines.Take(50)).Count()}
    expect: {result: {value: 18}}
  - call: call_query_api
    args: {expression: Context.Orders.Concat(Context.Orders).SelectMany(o => Context.Lines.Take(51)).Count()}
    expect: {error: unsafe_expression}
  - call: call_query_api
    args:
      expression: Context.Orders.Select(o => o.Code.Replace("A", "BBBBBBBBBB").Replace("A", "BBBBBBBBBB").Replace("A", "BBBBBBBBBB")).First()
    expect: {contains: [BBBBBBBBBB]}
  - call: call_query_api
    args:
      expression: Context.Orders.Select(o => o.Code.Replace("A", "BBBBBBBBBB").Replace("A", "BBBBBBBBBB").Replace("A", "BBBBBBBBBB").Replace("B", "CC"))
    expect: {error: unsafe_expression}
  - call: call_query_api
    args:
      expression: Context.Orders.Select(o => o.Code.Replace("A", "BBBBBBBBBB").Replace("A", "BBBBBBBBBB").Replace("A", "BBBBBBBBBB").Replace("BB", "CC")).First()
    expect: {contains: [CCCCCCCCCC]}
  - call: call_query_api
    args:
      expression: Context.Orders.Select(o => o.Code.Replace("A", "BBBBBBBBBB").Replace("A", "BBBBBBBBBB").Replace("A", "BBBBBBBBBB") + "!")
    expect: {error: unsafe_expression}
  - call: call_query_api
    args: {expression: Context.Orders.Select(o => o.Id.ToString("D100"))}
    expect: {error: unsafe_expression}
  - call: call_query_api
    args: {expression: Context.Orders.Select(o => o.Id.ToString(o.Code))}
    expect: {error: unsafe_expression}
