about: Two amounts that were swapped keep the total, and are still found.
steps:
  - run: rates.yaml
    expect:
      status: completed
      counts: {selected: 3, loaded: 3}
      reconciliation: {status: match}
  - update: s4 ZRATES
    where: {RATE_ID: 0000000001}
    set: {AMOUNT: 30.00}
  - update: s4 ZRATES
    where: {RATE_ID: 0000000003}
    set: {AMOUNT: 10.00}
  - reconcile: rates.default
    expect:
      reconciliation:
        status: partial
        totals: [{expected: 60.00, found: 60.00}]
        different: {examples: [0000000001, 0000000003]}
