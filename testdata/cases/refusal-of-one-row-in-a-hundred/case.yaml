about: One row that SAP refuses costs only that row, and the reject has the message of SAP.
systems:
  ecc: {generate: 100}
steps:
  - fault: s4 Z_LOAD_ZRATES
    when: {ROWS-RATE_ID: 0000000042}
    message: {type: A, id: ZR, number: 007, text: Rate is blocked}
  - run: examples/rates.yaml
    expect:
      status: partial
      counts: {selected: 100, loaded: 99, rejected: 1}
      rejects:
        - {code: ZR 007, field: "", count: 1, examples: [{key: 0000000042, text: Rate is blocked}]}
      reconciliation: {status: match}
  - rows: s4 ZRATES
    expect: {count: 99}
