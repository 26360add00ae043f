about: A failed update of a batch loses no row.
systems:
  ecc: {generate: 6}
steps:
  - fault: s4 BAPI_TRANSACTION_COMMIT
    call: 1
    effect: fail_update
  - run: rates.yaml
    expect:
      status: completed
      counts: {selected: 6, loaded: 6}
      reconciliation: {status: match}
  - rows: s4 ZRATES
    same_as: ecc
    expect: {count: 6}
