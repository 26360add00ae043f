about: The preview lists the values that a map lacks. A table that maps one value in two ways blocks the run.
steps:
  - run: rates.yaml
    expect:
      status: partial
      counts: {selected: 5, loaded: 2, rejected: 3}
      preview:
        missing_values:
          - {field: LAND1, distinct: 2, values: [{value: JP, count: 2}, {value: FR, count: 1}]}
      reconciliation: {status: match}
  - rows: s4 ZRATES
    fields: [LAND1]
    expect:
      values: [[AT], [MX]]
  - insert: s4 ZITEMS
    values:
      - {ID: 3, OLD: DE, NEW: CH}
  - validate: rates.yaml
    expect:
      errors:
        transforms_valid: {contains: ['OLD "DE"', both]}
