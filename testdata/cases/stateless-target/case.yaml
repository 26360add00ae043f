about: A target that does not keep the session stops the load at its first commit.
systems:
  ecc: {generate: 50}
  s4: {stateless: true}
steps:
  - run: rates.yaml
    expect:
      status: failed
      counts: {selected: 50, pending: 50}
      error: {contains: stateless}
      reconciliation: {status: mismatch}
  - calls: s4 BAPI_TRANSACTION_COMMIT
    expect: {count: 1}
  - rows: s4 ZRATES
    expect: {count: 0}
