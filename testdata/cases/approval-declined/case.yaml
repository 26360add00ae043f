about: A plan that is declined sends nothing, and the next run loads everything.
systems:
  ecc: {generate: 3}
steps:
  - start: rates.yaml
    expect:
      counts: {selected: 3, pending: 3}
  - reject: rates.default
    expect:
      status: declined
      counts: {selected: 3, pending: 3}
      reconciliation: none
  - calls: s4 Z_LOAD_ZRATES
    expect: {count: 0}
  - run: rates.yaml
    expect:
      status: completed
      counts: {selected: 3, loaded: 3}
      reconciliation: {status: match}
