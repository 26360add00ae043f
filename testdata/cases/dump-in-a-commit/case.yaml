about: A dump in a commit stops the load, and a rerun completes it.
systems:
  ecc: {generate: 3}
steps:
  - fault: s4 BAPI_TRANSACTION_COMMIT
    call: 2
    dump: SYSTEM_FAILURE
  - run: customer.yaml
    expect:
      status: partial
      counts: {selected: 3, loaded: 1, pending: 2}
      error: {contains: SYSTEM_FAILURE}
      reconciliation: {status: match}
  - run: customer.yaml
    expect:
      status: completed
      counts: {selected: 3, loaded: 2, skipped: 1}
      reconciliation: {status: match}
  - rows: s4 BUT000
    expect: {count: 3}
