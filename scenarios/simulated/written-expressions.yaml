title: An expression means what C# says, and each construct outside the subset is refused by name
steps:
  - call: call_query_api
    args: {expression: Context.Orders.Single(x => x.IsUrgent == true), profile: 'dump:part'}
    expect: {result: {items: [{Id: 1}], count: 1}}
  - call: call_query_api
    args: {expression: Context.Orders.Single(x => x.IsUrgent == false)}
    expect: {error: invalid_argument, contains: [more than one]}
  - call: call_query_api
    args: {expression: Context.Orders.Single(x => x.Id > 3)}
    expect: {error: invalid_argument, contains: [found no row]}
  - call: call_query_api
    args: {expression: Context.Orders.SingleOrDefault(x => x.Id > 3)}
    expect: {result: {count: 0}}
  - call: call_query_api
    args: {expression: Context.Orders.Single(x => x.Id == 1), offset: 1}
    expect: {error: invalid_argument, contains: [Leave offset out]}
  - call: call_query_api
    args: {expression: Context.Orders.First()}
    expect: {result: {items: [{Id: 1}], count: 1}}
  - call: call_query_api
    args: {expression: Context.Orders.Select(x => x.Code).First()}
    expect: {result: {count: 1}}
  - call: call_query_api
    args: {expression: Context.Orders.OrderBy(x => x.IsUrgent).Where(x => x.Id > 0).Skip(1).Take(5)}
    expect: {result: {items: [{Id: 3}, {Id: 1}], count: 2}}
  - call: call_query_api
    args: {expression: Context.Orders.Where(x => x.Id > 1).Where(x => x.Id < 9).Take(2), offset: 1}
    expect: {result: {items: [{Id: 3}], count: 1}}
  - call: call_query_api
    args: {expression: Context.Orders.Take(2), offset: 2}
    expect: {result: {count: 0}}
  - call: call_query_api
    args: {expression: 'Context.Orders.Select(x => new { x.Code, N = -x.Id }).OrderBy(x => x.N)', limit: 3}
    expect: {result: {items: [{Code: C}, {Code: A}]}}
  - call: call_query_api
    args: {expression: Context.Orders.AsNoTracking().Where(x => x.Code == @"B" || x.Code == "\u0043").ToList();}
    expect: {result: {items: [{Id: 2}, {Id: 3}], count: 2}}
  - call: call_query_api
    args: {expression: Context.Orders.Count(x => x.Code == "\x41" || x.Code == "\U00000042" || x.Code == "\t")}
    expect: {result: {value: 2}}
  - call: call_query_api
    args: {expression: Context.Orders.Count(x => x.Id == 0x2 || x.Id == 0b11 || x.Id == 1_0L)}
    expect: {result: {value: 2}}
  - call: call_query_api
    args: {expression: Context.Orders.Count(x => x.Id > 1.50m && x.Id < 25e-1)}
    expect: {result: {value: 1}}
  - call: call_query_api
    args: {expression: Context.Orders.Count(x => x.Id > 1.5m)}
    expect: {result: {value: 2}}
  - call: call_query_api
    args: {expression: Context.Orders.Count(x => x.Id > 15m)}
    expect: {result: {value: 0}}
  - call: call_query_api
    args: {expression: 'Context.Orders.Count(x => new[] { 1, 3 }.Contains(x.Id))'}
    expect: {result: {value: 2}}
  - call: call_query_api
    args: {expression: 'Context.Orders.Count(x => new List<int> { 2 }.Contains(x.Id))'}
    expect: {result: {value: 1}}
  - call: call_query_api
    args: {expression: Context.Orders.Count(x => !System.String.IsNullOrEmpty(x.Code))}
    expect: {result: {value: 3}}
  - call: call_query_api
    args: {expression: 'Context.Orders.Sum(x => x.IsUrgent == true ? (long)x.Id : 10)'}
    expect: {result: {value: 21}}
  - call: call_query_api
    args: {expression: Context.Orders.Count(x => x.Id < int.MaxValue)}
    expect: {result: {value: 3}}
  - call: call_query_api
    args: {expression: Context.Orders, select_expression: 'x => new { Name = x.code, x.Id }'}
    expect: {result: {items: [{Name: A, Id: 1}]}}
  - call: call_query_api
    args: {expression: Context.Orders, select_expression: 'x => new { x.Id, Id = x.Code }'}
    expect: {error: invalid_argument, contains: [each name only once]}
  - call: call_query_api
    args: {expression: Context.Orders, select_expression: x => y.Id}
    expect: {error: invalid_argument, contains: [not a plain field]}
  - call: call_query_api
    args:
      expression: Context.Orders
      select_expression: x => x.Id + 11111111111111111111111111111111111111111111111111111111111111111111111111
    expect: {error: invalid_argument, contains: [not a plain field]}
  - call: call_query_api
    args: {expression: Context.Orders.Where(x => x.Id < 1 > 2)}
    expect: {error: unsafe_expression, contains: [chained comparison]}
  - call: call_query_api
    args: {expression: Context.Orders.Where(x => (x.Id & 1) == 1)}
    expect: {error: unsafe_expression, contains: [operator &]}
  - call: call_query_api
    args: {expression: Context.Orders.Where(x => ~x.Id == 1)}
    expect: {error: unsafe_expression}
  - call: call_query_api
    args: {expression: Context.Orders.Where(x => y == 1)}
    expect: {error: unsafe_expression, contains: [not a lambda's parameter]}
  - call: call_query_api
    args: {expression: Context.Orders.Where(x => x.Id == Math.PI)}
    expect: {error: unsafe_expression, contains: [not a listed constant]}
  - call: call_query_api
    args: {expression: Context.Orders.Where(x => x.Id == Colour.Red)}
    expect: {error: unsafe_expression, contains: [by name]}
  - call: call_query_api
    args: {expression: Context.Orders.Where(IsOpen)}
    expect: {error: unsafe_expression, contains: [takes a lambda]}
  - call: call_query_api
    args: {expression: 'Context.Orders.Where(predicate: x => true)'}
    expect: {error: unsafe_expression, contains: ['named, ref or out']}
  - call: call_query_api
    args: {expression: Context.Orders.Where(Context => true)}
    expect: {error: unsafe_expression, contains: [plain parameter names]}
  - call: call_query_api
    args: {expression: Context.Orders.Where((Order x) => true)}
    expect: {error: unsafe_expression, contains: [plain parameter names]}
  - call: call_query_api
    args: {expression: Context.Orders.Select(x => x.Code.Lenght())}
    expect: {error: unsafe_expression, contains: [not a listed method]}
  - call: call_query_api
    args: {expression: Context.Orders.Select(x => x.Code.Cast<int>())}
    expect: {error: unsafe_expression, contains: [not a listed method]}
  - call: call_query_api
    args: {expression: Context.Orders.Select(x => (object)x.Id)}
    expect: {error: unsafe_expression}
  - call: call_query_api
    args: {expression: Context.Orders.Select(x => new Uri(x.Code))}
    expect: {error: unsafe_expression}
  - call: call_query_api
    args: {expression: 'Context.Orders.Select(x => new Order[] { x })'}
    expect: {error: unsafe_expression}
  - call: call_query_api
    args: {expression: Context.Orders.Select(x => Context.Lines)}
    expect: {error: unsafe_expression, contains: [must end in an aggregate]}
  - call: call_query_api
    args: {expression: 'Context.Orders.SelectMany(x => Context.Lines.Take(2), (x, l) => Context.Lines)'}
    expect: {error: unsafe_expression, contains: [must end in an aggregate]}
  - call: call_query_api
    args: {expression: Context.Orders.Where(x => true /* all */)}
    expect: {error: unsafe_expression}
  - call: call_query_api
    args: {expression: Context.Orders.Where(x => x.Code == $"A")}
    expect: {error: unsafe_expression}
  - call: call_query_api
    args: {expression: Context.Orders.Where(x => x.Code.Contains('\u0041'))}
    expect: {error: unsafe_expression}
  - call: call_query_api
    args: {expression: Context.Orders.Where(x => x.Code == "\q")}
    expect: {error: unsafe_expression}
  - call: call_query_api
    args: {expression: Context.Orders.Where(x => x.Id ==)}
    expect: {error: unsafe_expression}
  - call: call_query_api
    args: {expression: Context.Orders.Count(); 1}
    expect: {error: unsafe_expression}
  - call: call_query_api
    args: {expression: 'Context.Orders.Select(x => x.Code?.Length)'}
    expect: {error: unsafe_expression}
  - call: call_query_api
    args:
      expression: Context.Orders.Where(x => x.Id > 0 && x.Id < 100).Where(x => x.Id ==).OrderBy(x => x.Code).ThenBy(x => x.IsUrgent).Take(5)
    expect: {error: unsafe_expression, contains: [syntax error near]}
  - call: call_query_api
    args:
      expression: Context.Orders.Select(x => x.AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA())
    expect: {error: unsafe_expression, contains: [not a listed method]}
  - call: call_query_api
    args:
      expression: Context.Orders.Select(x => x.AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA())
    expect: {error: unsafe_expression, contains: [not a listed method]}
  - call: call_query_api
    args: {expression: Context.Orders.Count(x => (x.Id) - 1 > 0)}
    expect: {result: {value: 2}}
  - call: call_query_api
    args: {expression: Context.Orders.Count(x => x.Id > (int)-1.5)}
    expect: {result: {value: 3}}
  - call: call_query_api
    args: {expression: Context.Orders.Count(x => (x.Id) + 1 > (x.Id) * 1)}
    expect: {result: {value: 3}}
  - call: call_query_api
    args: {expression: Context.Orders.Count(x => x.Code.IndexOf("_") >= 0)}
    expect: {result: {value: 0}}
  - call: call_query_api
    args:
      expression: Context.Orders.Where(x => !!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!x.IsUrgent)
    expect: {error: unsafe_expression, contains: [nested]}
  - call: call_query_api
    args:
      expression: Context.Orders.Count(x => !!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!(x.Id == 1))
    expect: {result: {value: 1}}
