about: An object that appears in the target after the dry run is not sent.
systems:
  ecc: {generate: 3}
steps:
  - start: customer.yaml
    expect:
      counts: {selected: 3, pending: 3}
  - insert: s4 BUT000
    values:
      - {PARTNER: 0000000007, BPEXT: 0000100002}
  - approve: customer.default
    expect:
      status: partial
      counts: {selected: 3, loaded: 2, rejected: 1}
      causes: {0000100002: already_in_target}
      reconciliation: {status: match}
  - rows: s4 BUT000
    expect: {count: 3}
