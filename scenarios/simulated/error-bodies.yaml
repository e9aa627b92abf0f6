title: An error leads with its real cause, whatever body it came in
steps:
  - call: call_query_api
    args: {expression: 'Context.Tasks.Count(x => x.Id == 1)', profile: simulated}
    expect: {error: http_error, contains: [Row 10 is locked (HTTP, It could also mean TaskLists]}
  - call: call_query_api
    args: {expression: 'Context.TaskLists.Count(x => x.Id == 2)'}
    expect: {error: http_error, contains: "Field1: Problem 1"}
  - call: call_query_api
    args: {expression: 'Context.TaskLists.Count(x => x.Id == 3)'}
    expect: {error: http_error, contains: Level 20}
  - call: call_query_api
    args: {expression: 'Context.TaskLists.Count(x => x.Id == 4)'}
    expect: {error: http_error, contains: Heading 5 (HTTP 500}
  - call: call_query_api
    args: {expression: 'Context.TaskLists.Count(x => x.Id == 5)'}
    expect: {error: http_error, contains: redirects to nowhere}
  - call: call_query_api
    args: {expression: 'Context.TaskLists.Count(x => x.Id == 6)'}
    expect: {error: http_error, contains: set endpoints.scalar.path}
  - call: call_query_api
    args: {expression: 'Context.TaskLists.Count(x => x.Id == 7)'}
    expect: {error: http_error, contains: set endpoints.scalar.path}
  - call: call_query_api
    args: {expression: 'Context.TaskLists.Count(x => x.Id == 9)'}
    expect: {error: unexpected_response, contains: is not a single value}
  - call: call_query_api
    args: {expression: 'Context.TaskLists.Count(x => x.Id == 10)'}
    expect: {error: http_error, contains: "redirects to https://login.example/start"}
  - call: call_query_api
    args: {expression: 'Context.TaskLists.Count(x => x.Id == 8)'}
    expect: {error: auth_failed, contains: The login worked}
