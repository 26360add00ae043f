about: A change to the source after the dry run is not loaded.
systems:
  ecc: {generate: 20}
steps:
  - rows: ecc ZRATES
    remember_as: approved
    expect: {count: 20}
  - start: examples/rates.yaml
    expect:
      state: awaiting_approval
      counts: {selected: 20, pending: 20}
  - update: ecc ZRATES
    set: {AMOUNT: 1.00}
  - insert: ecc ZRATES
    values:
      - {RATE_ID: 99}
  - approve: rates.default
    expect:
      status: completed
      counts: {selected: 20, loaded: 20}
      reconciliation: {status: match}
  - rows: s4 ZRATES
    same_as: approved
    expect: {count: 20}
