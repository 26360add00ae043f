about: Totals are exact, and there is one for each currency.
steps:
  - run: items.yaml
    expect:
      status: completed
      counts: {selected: 6, loaded: 6}
      reconciliation: {status: match}
  - rows: s4 ZITEMS
    same_as: ecc
    expect: {count: 6}
  - update: s4 ZITEMS
    where: {ID: C}
    set: {AMOUNT: 123456789012345678.92}
  - reconcile: items.default
    expect:
      reconciliation:
        status: partial
        different: {examples: [C]}
        tables: [{table: ZITEMS, expected: 6, found: 6}]
        totals:
          - {table: amounts, real: true, field: AMOUNT, currency: EUR, expected: 0.30, found: 0.30}
          - {table: amounts, real: true, field: AMOUNT, currency: JPY, expected: 4500, found: 4500}
          - {table: amounts, real: true, field: AMOUNT, currency: KWD, expected: 1.234, found: 1.234}
          - {table: amounts, real: true, field: AMOUNT, currency: USD, expected: 123456789012345678.89, found: 123456789012345678.90}
