title: The guard lets through what is matched by a key, and refuses what would multiply rows or text
demo: {application: DemoYard}
steps:
  - call: call_query_api
    args: {expression: 'Context.Visits.GroupBy(v => v.Status)', profile: demo}
    expect: {error: unsafe_expression, contains: a group holds all its rows, requests: 0}
  - call: call_query_api
    args:
      expression: 'Context.Visits.Select(v => new { v.Code, All = Context.Inspections.Select(i => i.Code).Concat(new[] { "a" }).Count(), Letters = v.Code.Select(c => c) })'
    expect: {error: unsafe_expression, contains: a group or sequence inside the result}
  - call: call_query_api
    args: {expression: 'Context.Visits.SelectMany(v => Context.Inspections, (v, i) => new { v.Code })'}
    expect: {error: unsafe_expression, contains: pairs every row with every other}
  - call: call_query_api
    note: A later Where may supply the key.
    args:
      expression: 'Context.Visits.SelectMany(v => Context.Inspections, (v, i) => new { v, i }).Where(p => p.v.Code == p.i.Code && p.v.Code != null).Count()'
    expect: {result: {value: 0}}
  - call: call_query_api
    args:
      expression: 'Context.Visits.SelectMany(v => Context.Inspections.Where(i => i.Code == v.Code || i.Code == null)).Count()'
    expect: {error: unsafe_expression, contains: pairs every row}
  - call: call_query_api
    args: {expression: 'Context.Visits.SelectMany(v => Context.Inspections.Take(100)).Count()'}
    expect: {result: {value: 10}}
  - call: call_query_api
    args: {expression: 'Context.Visits.SelectMany(v => Context.Inspections.Take(101)).Count()'}
    expect: {error: unsafe_expression, contains: pairs every row}
  - call: call_query_api
    args:
      expression: 'Context.Visits.SelectMany(v => Context.Inspections.Take(50).Concat(Context.Inspections.Take(50))).Count()'
    expect: {result: {value: 20}}
  - call: call_query_api
    args:
      expression: 'Context.Visits.SelectMany(v => Context.Inspections.Take(50).Concat(Context.Inspections.Take(51))).Count()'
    expect: {error: unsafe_expression, contains: pairs every row}
  - call: call_query_api
    args:
      expression: 'Context.Visits.Take(100).Count(a => Context.Visits.Any(b => Context.Visits.Any(c => c.Code != a.Code)))'
    expect: {result: {value: 5}}
  - call: call_query_api
    args:
      expression: 'Context.Visits.Take(101).Count(a => Context.Visits.Any(b => Context.Visits.Any(c => c.Code != a.Code)))'
    expect: {error: unsafe_expression, contains: is read again for every combination}
  - call: call_query_api
    args:
      expression: 'Context.Visits.Count(a => Context.Visits.Any(b => Context.Visits.Any(c => c.Code.Equals(a.Code))))'
    expect: {result: {value: 5}}
  - call: call_query_api
    args:
      expression: 'Context.Visits.Count(a => Context.Visits.Any(b => Context.Visits.Select(c => c.Code).Contains(a.Code)))'
    expect: {result: {value: 5}}
  - call: call_query_api
    args:
      expression: 'Context.Visits.Join(Context.Inspections, v => v.Code.Length * 2, i => i.Code.Length * 2, (v, i) => i.Code).Count()'
    expect: {result: {value: 10}}
  - call: call_query_api
    args:
      expression: 'Context.Visits.Join(Context.Inspections, v => v.Code.Length * 0, i => i.Code.Length, (v, i) => i.Code).Count()'
    expect: {error: unsafe_expression, contains: pairs every row}
  - call: call_query_api
    args:
      expression: 'Context.Visits.GroupJoin(Context.Inspections, v => v.Code, i => i.Code, (v, all) => new { v.Code, N = all.Count() }).OrderBy(p => p.Code)'
    expect: {result: {items: [{Code: V-1, N: 0}], total: 5}}
  - call: call_query_api
    args:
      expression: 'Context.Visits.GroupBy(v => v.Code, v => v.Code, (code, all) => new { Code = code, N = all.Count() }).OrderBy(p => p.Code)'
    expect: {result: {items: [{Code: V-1, N: 1}], total: 5}}
  - call: call_query_api
    args:
      expression: 'Context.Visits.GroupBy(v => v.Code).Select(g => new { g.Key, Some = g.Select(v => v.Code).Take(10) }).OrderBy(p => p.Key)'
    expect: {result: {items: [{Key: V-1, Some: [V-1]}]}}
  - call: call_query_api
    args:
      expression: 'Context.Visits.GroupBy(v => v.Code).Select(g => new { g.Key, Some = g.Select(v => v.Code).Take(11) })'
    expect: {error: unsafe_expression, contains: a group or sequence inside the result}
  - call: call_query_api
    args:
      expression: 'Context.Visits.GroupBy(v => v.Code).Select(g => g.Select(a => g.Count(b => b.Code != a.Code))).Count()'
    expect: {error: unsafe_expression, contains: is read again}
  - call: call_query_api
    args: {expression: 'Context.Visits.GroupBy(v => v.Code).Select(g => string.Concat(g.Select(v => v.Code)))'}
    expect: {error: unsafe_expression, contains: puts a whole sequence into one text}
  - call: call_query_api
    args: {expression: 'Context.Visits.Select(v => v.Code.Length.ToString("D99")).Count()'}
    expect: {result: {value: 5}}
  - call: call_query_api
    args: {expression: 'Context.Visits.Select(v => v.Code.Length.ToString("D100"))'}
    expect: {error: unsafe_expression, contains: needs a literal format}
  - call: call_query_api
    args: {expression: 'Context.Visits.Select(v => v.Code.Length.ToString(v.Code))'}
    expect: {error: unsafe_expression, contains: needs a literal format}
  - call: call_query_api
    note: A field counts as 100 characters, and a text may have 100,000.
    args: {expression: 'Context.Visits.Select(v => v.Code.Replace("a", v.Code).Replace("b", "0123456789")).Count()'}
    expect: {result: {value: 5}}
  - call: call_query_api
    args: {expression: 'Context.Visits.Select(v => v.Code.Replace("a", v.Code).Replace("b", "0123456789") + "!")'}
    expect: {error: unsafe_expression, contains: can build a huge value}
  - call: call_query_api
    args:
      expression: 'Context.Visits.Select(v => v.Code.Replace(v.Code, v.Code).Replace("bc", "0123456789012345678901"))'
    expect: {error: unsafe_expression, contains: can build a huge value}
  - call: call_query_api
    args:
      expression: 'Context.Visits.Select(v => v.Code.Replace("a", v.Code).Replace("bc", "01234567890123456789")).Count()'
    expect: {result: {value: 5}}
