about: A commit that SAP saves after timeouts.settle is found as a duplicate, by the number that SAP had returned.
systems:
  ecc: {generate: 3}
steps:
  - fault: s4 BAPI_TRANSACTION_COMMIT
    call: 2
    effect: late_commit
  - run: customer.yaml
    expect:
      status: completed
      counts: {selected: 3, loaded: 3}
      reconciliation: {unanswered: {examples: [0000100002]}}
  - save_late_commit: s4 BUT000
  - reconcile: customer.default
    expect:
      reconciliation: {status: partial, duplicated: {examples: [0000100002]}}
  - run: customer.yaml
    expect:
      status: completed
      counts: {selected: 3, skipped: 3}
      reconciliation: {status: partial, duplicated: {examples: [0000100002]}}
  - rows: s4 BUT000
    expect: {count: 4}
