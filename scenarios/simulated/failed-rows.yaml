title: A state or an error text shows a failure, unless the row has since succeeded
steps:
  - call: run_checks
    args: {checks: [failed], profile: simulated}
    expect:
      result: {total: 2, truncated: false}
      items: {every: {entity: Envio, count: 1}, first: {field: Estado, severity: error}}
      contains: from more than 30 days ago
      not_contains: FINALIZADO
