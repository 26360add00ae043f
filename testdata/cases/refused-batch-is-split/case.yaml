about: A refused batch is split until the bad row is alone.
systems:
  ecc: {generate: 10}
steps:
  - fault: s4 Z_LOAD_ZRATES
    when: {ROWS-RATE_ID: 0000000003}
    message: {type: E, id: ZZ, number: 001, text: Not this one}
  - run: rates.yaml
    expect:
      status: partial
      counts: {selected: 10, loaded: 9, rejected: 1}
      reconciliation: {status: match}
  - rows: s4 ZRATES
    expect: {count: 9}
  - rows: s4 ZRATES
    where: {RATE_ID: 0000000003}
    expect: {count: 0}
