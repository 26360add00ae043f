about: An expression that fails on one row rejects only that row.
steps:
  - run: items.yaml
    expect:
      status: partial
      counts: {selected: 3, loaded: 2, rejected: 1}
      causes: {B: expression_failed}
      reconciliation: {status: match}
  - rows: s4 ZITEMS
    fields: [ID, TEXT]
    expect:
      values: [[A, 40], [C, ""]]
