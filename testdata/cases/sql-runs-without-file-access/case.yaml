about: SQL runs with access to files switched off, and cannot change that setting.
systems:
  ecc: {generate: 1}
steps:
  - run: rates.yaml
    expect:
      status: completed
      counts: {selected: 1, loaded: 1}
      reconciliation: {status: match}
  - rows: s4 ZRATES
    fields: [DESCRIPTION]
    expect:
      values: [[false true]]
