title: The guard reads C# as a compiler does, and refuses whatever is outside its subset
demo: {application: DemoYard}
steps:
  - call: call_query_api
    args:
      expression: 'Context.Visits.AsNoTracking().Count(v => new[] { "V-1", @"V-""2" }.Contains(v.Code))'
      profile: demo
    expect: {result: {value: 1}, sent: Context.Visits.Count}
  - call: call_query_api
    args:
      expression: 'Context.Visits.Count(v => new string[] { "V\x002d1", "V\u002d2", "V\U0000002d3", "\t" }.Contains(v.Code))'
    expect: {result: {value: 3}}
  - call: call_query_api
    args:
      expression: 'Context.Visits.Count(v => new List<string> { "V-1" }.Contains(v.Code) && v.Code.IndexOf(''-'') == 0x1)'
    expect: {result: {value: 1}}
  - call: call_query_api
    args: {expression: 'Context.Visits.Count(v => (v.Code.Length) - 1 == 2 && (int) -1 < System.Math.Abs(0b11))'}
    expect: {result: {value: 5}}
  - call: call_query_api
    args: {expression: 'Context.Visits.Count(v => v.Code.Length * 1.50m > 4.40m && 1.50 > 1e0 && 3L == v.Code.Length)'}
    expect: {result: {value: 5}}
  - call: call_query_api
    args: {expression: 'Context.Visits.Count(v => v.Status == VisitStatus.Expected)'}
    expect: {result: {value: {gt: 0}}}
  - call: call_query_api
    args: {expression: 'Context.Visits.Count(v => v.Code == Wms.Secret)'}
    expect: {error: unsafe_expression, contains: not a lambda's parameter}
  - call: call_query_api
    args: {expression: 'Context.Visits.Count(v => v.Code == StatusOfVisit.Open.ToString())'}
    expect: {error: unsafe_expression}
  - call: call_query_api
    note: A name that the expression made up says nothing about a type.
    args: {expression: 'Context.Visits.Select(v => new { Exit = 1 }).Count(p => p.Exit == CodeOnExit.Now)'}
    expect: {error: unsafe_expression}
  - call: call_query_api
    args: {expression: 'Context.Visits.Count(v => v.Code == string.Empty && DateTime.Now > DateTime.MinValue)'}
    expect: {result: {value: 0}}
  - call: call_query_api
    args: {expression: 'Context.Visits.Count(v => v.Code.Length > Math.PI)'}
    expect: {error: unsafe_expression, contains: not a listed constant}
  - call: call_query_api
    args: {expression: 'Context.Visits.Count(v => Check(v))'}
    expect: {error: unsafe_expression, contains: "Check", requests: 0}
  - call: call_query_api
    args: {expression: 'Context.Visits.Count(predicate: v => true)'}
    expect: {error: unsafe_expression, contains: "named, ref or out"}
  - call: call_query_api
    args: {expression: 'Context.Visits.Count(Check)'}
    expect: {error: unsafe_expression, contains: takes a lambda here}
  - call: call_query_api
    args: {expression: 'Context.Visits.Count((Visit v) => true)'}
    expect: {error: unsafe_expression, contains: plain parameter names}
  - call: call_query_api
    args: {expression: 'Context.Visits.Count(async v => true)'}
    expect: {error: unsafe_expression, contains: plain parameter names}
  - call: call_query_api
    args: {expression: 'Context.Visits.Count(v => (v.Code.Length & 1) == 1)'}
    expect: {error: unsafe_expression, contains: operator &}
  - call: call_query_api
    args: {expression: 'Context.Visits.Count(v => 1 < 2 > (3))'}
    expect: {error: unsafe_expression}
  - call: call_query_api
    args: {expression: 'Context.Visits.Count(v => v?.Code == null)'}
    expect: {error: unsafe_expression, contains: conditional access}
  - call: call_query_api
    args: {expression: 'Context.Visits.Select(v => Context.Inspections)'}
    expect: {error: unsafe_expression, contains: a table must end in an aggregate}
  - call: call_query_api
    args: {expression: 'Context.Visits.Select(v => new Visit { Code = "a" })'}
    expect: {error: unsafe_expression, contains: object creation}
  - call: call_query_api
    args: {expression: 'Context.Visits.Select(v => new int[2])'}
    expect: {error: unsafe_expression, contains: array creation}
  - call: call_query_api
    args: {expression: 'Context.Visits.Count(v => v.Code == "\q")'}
    expect: {error: unsafe_expression}
  - call: call_query_api
    args: {expression: 'Context.Visits.Count(v => v.Code == "\U00110000")'}
    expect: {error: unsafe_expression, contains: is not an escape sequence}
  - call: call_query_api
    args: {expression: 'Context.Visits.Count(v => v.Code.Contains(''é''))'}
    expect: {error: unsafe_expression, contains: use a string}
  - call: call_query_api
    args: {expression: 'Context.Visits.Count(v => /* all */ true)'}
    expect: {error: unsafe_expression, contains: comment}
  - call: call_query_api
    args:
      expression: 'Context.Visits.Where(v => v.Code != null && v.Code.Length > > 1 && v.Code.StartsWith("V") && v.Code.EndsWith("1") && v.Code != "")'
    expect: {error: unsafe_expression, contains: syntax error near}
  - call: call_query_api
    args: {expression: 'Context.Visits.Count(v => v.Code.Length > 1e99999999999999999999)'}
    expect: {error: unsafe_expression, contains: not a number that C# can hold}
  - call: call_query_api
    args:
      expression: 'Context.Visits.Count(v => v.Code == "a very long text, of which the error quotes no more than the first eighty characters" + $"{v}"[0])'
    expect: {error: unsafe_expression}
  - call: call_query_api
    args:
      expression: 'Context.Visits.Count(v => v.Code == $"a very long text, of which the error quotes no more than the first eighty characters {v}")'
    expect: {error: unsafe_expression, contains: interpolated string}
