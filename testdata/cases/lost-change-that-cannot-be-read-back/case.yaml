about: A lost change to a field that is not read back is sent again.
systems:
  ecc: {generate: 1}
steps:
  - run: material.yaml
    expect:
      status: completed
      counts: {selected: 1, loaded: 1}
      reconciliation: {status: match}
  - update: ecc MARA
    set: {GROES: changed}
  - fault: s4 BAPI_TRANSACTION_COMMIT
    call: 1
    effect: drop_request
  - run: material.yaml
    expect:
      status: completed
      counts: {selected: 1, loaded: 1}
      reconciliation: {status: match}
  - rows: s4 MARA
    fields: [GROES]
    expect:
      values: [[changed]]
