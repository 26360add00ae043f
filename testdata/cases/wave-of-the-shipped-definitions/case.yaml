about: The shipped wave loads its five migrations, and a second run of it sends nothing.
systems:
  ecc: {generate: 3}
steps:
  - run: examples/wave.yaml
    cycle: mock1
    expect:
      status: completed
      counts: {selected: 18, loaded: 18}
      migrations:
        - {id: material.mock1, status: completed}
        - {id: business-partner.mock1, status: completed}
        - {id: accounting-document.mock1, status: completed}
        - {id: sales-order.mock1, status: completed}
        - {id: purchase-order.mock1, status: completed}
      reconciliation: {status: match}
  - calls: s4 BAPI_TRANSACTION_COMMIT
    expect: {count: 18}
  - run: examples/wave.yaml
    cycle: mock1
    expect:
      status: completed
      counts: {selected: 18, skipped: 18}
      reconciliation: {status: match}
  - calls: s4 BAPI_TRANSACTION_COMMIT
    expect: {count: 18}
