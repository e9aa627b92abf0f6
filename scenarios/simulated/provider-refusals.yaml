title: An expression that the provider cannot translate is answered with a form that it can
steps:
  - call: call_query_api
    args: {expression: 'Context.Tasks.Count(x => Guid.Parse(x.Code) == Guid.Empty)', profile: simulated}
    expect: {error: http_error, contains: cannot translate Guid.Parse. Use new Guid}
  - call: call_query_api
    args: {expression: 'Context.Tasks.Count(x => x.CreatedAt - x.Date > TimeSpan.Zero)'}
    expect: {error: http_error, contains: arithmetic on dates}
  - call: call_query_api
    args: {expression: 'Context.Tasks.Count(x => x.Label == "a")'}
    expect: {error: http_error, contains: "Label, which is computed"}
  - call: call_query_api
    args: {expression: 'Context.Tasks.Count(x => x.CreatedAt.Date == x.Date)'}
    expect: {error: http_error, contains: Use a range}
  - call: call_query_api
    args: {expression: 'Context.Tasks.Count(x => Math.Truncate(x.Id) > 1)'}
    expect: {error: http_error, contains: cannot translate Truncate}
  - call: call_query_api
    args: {expression: 'Context.Tasks.Count(x => x.Code.ToLowerInvariant() == "a")'}
    expect: {error: http_error, contains: Use ToLower()}
  - call: call_query_api
    note: Neither a field called Date nor a Skip after an order is at fault.
    args: {expression: 'Context.Tasks.Where(x => x.Date != null).Skip(1)'}
    expect: {error: http_error, contains: a part of this expression}
  - call: call_query_api
    args: {expression: 'Context.Tasks.Select(x => x.Code).Distinct().Skip(1).Count()'}
    expect: {error: http_error, contains: an OrderBy before the Skip}
  - call: call_query_api
    args: {expression: 'Context.Tasks.Count(x => x.CreatedAt < DateTime.Now)'}
    expect: {error: http_error, contains: DateTime.UtcNow}
  - call: call_query_api
    args: {expression: 'Context.Tasks.Count(x => x.Id == 7)'}
    expect: {error: http_error, contains: another type than its metadata gives}
  - call: call_query_api
    args: {expression: 'Context.Tasks.Count(x => x.Code.Trim() == "a")'}
    expect: {error: http_error, contains: cannot translate}
  - call: call_query_api
    args: {expression: 'Context.Tasks.Count(x => x.Id == 8)'}
    expect: {error: http_error, not_contains: cannot translate}
  - call: call_query_api
    args: {expression: 'Context.Tasks.Count(x => x.Id == 9)'}
    expect: {error: http_error, contains: cannot translate}
