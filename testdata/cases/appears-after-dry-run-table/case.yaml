about: An object that appears in the target after the dry run is not sent.
systems:
  ecc: {generate: 3}
steps:
  - start: rates.yaml
    expect:
      counts: {selected: 3, pending: 3}
  - insert: s4 ZRATES
    values:
      - {RATE_ID: 0000000002}
  - approve: rates.default
    expect:
      status: partial
      counts: {selected: 3, loaded: 2, rejected: 1}
      causes: {0000000002: already_in_target}
      reconciliation: {status: match}
  - rows: s4 ZRATES
    expect: {count: 3}
