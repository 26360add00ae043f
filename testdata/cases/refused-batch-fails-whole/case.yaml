about: Without split_failed_batches, one bad row rejects its whole batch.
systems:
  ecc: {generate: 10}
steps:
  - fault: s4 Z_LOAD_ZRATES
    when: {ROWS-RATE_ID: 0000000003}
    message: {type: E, id: ZZ, number: 001, text: Not this one}
  - run: rates.yaml
    expect:
      status: partial
      counts: {selected: 10, loaded: 5, rejected: 5}
      reconciliation: {status: match}
  - rows: s4 ZRATES
    expect: {count: 5}
  - rows: s4 ZRATES
    where: {RATE_ID: 0000000003}
    expect: {count: 0}
