about: A message of type A rejects only that object, and a rerun loads it.
systems:
  ecc: {generate: 3}
steps:
  - fault: s4 BAPI_BUPA_CREATE_FROM_DATA
    call: 2
    message: {type: A, id: ZZ, number: 001, text: Terminated}
  - run: customer.yaml
    expect:
      status: partial
      counts: {selected: 3, loaded: 2, rejected: 1}
      causes: {0000100002: ZZ 001}
      reconciliation: {status: match, unanswered: none}
  # A refusal is not retried, and the next commit does not save the refused work.
  - calls: s4 BAPI_BUPA_CREATE_FROM_DATA
    expect: {count: 3}
  - rows: s4 BUT000
    fields: [BPEXT]
    expect:
      values: [[0000100001], [0000100003]]
  - run: customer.yaml
    expect:
      status: completed
      counts: {selected: 3, loaded: 1, skipped: 2}
      reconciliation: {status: match}
  - rows: s4 BUT000
    expect: {count: 3}
