about: An old commit without an answer does not hide that SAP refuses a later change.
systems:
  ecc: {generate: 1}
steps:
  - fault: s4 BAPI_TRANSACTION_COMMIT
    call: 1
    effect: drop_request
  - run: examples/material.yaml
    with: {timeouts: {commit: 1s, settle: 100ms}}
    expect:
      status: completed
      counts: {selected: 1, loaded: 1}
      reconciliation: {status: match}
  - update: ecc MARA
    set: {MATKL: UNKNOWN}
  - run: examples/material.yaml
    expect:
      status: failed
      counts: {selected: 1, rejected: 1}
