about: The shipped wave loads its six migrations, and a second run of it sends nothing.
systems:
  ecc: {generate: 3}
steps:
  - run: examples/wave.yaml
    cycle: mock1
    expect:
      status: completed
      counts: {selected: 24, loaded: 24}
      migrations:
        - {id: material.mock1, status: completed}
        - {id: business-partner.mock1, status: completed}
        - {id: accounting-document.mock1, status: completed}
        - {id: partner-functions.mock1, status: completed}
        - {id: sales-order.mock1, status: completed}
        - {id: purchase-order.mock1, status: completed}
      reconciliation: {status: match}
  - calls: s4 BAPI_TRANSACTION_COMMIT
    expect: {count: 12}
  - calls: s4 POST A_BusinessPartner
    expect: {count: 6}
  - run: examples/wave.yaml
    cycle: mock1
    expect:
      status: completed
      counts: {selected: 24, skipped: 24}
      reconciliation: {status: match}
  - calls: s4 BAPI_TRANSACTION_COMMIT
    expect: {count: 12}
  - calls: s4 POST A_BusinessPartner
    expect: {count: 6}
