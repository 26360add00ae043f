about: A target that has been refreshed is reported before the approval, and never matches.
systems:
  ecc: {generate: 2}
steps:
  - run: customer.yaml
    expect:
      status: completed
      counts: {selected: 2, loaded: 2}
      reconciliation: {status: match}
  - keys: customer.default
    expect:
      keys: {0000100001: 0001000000, 0000100002: 0001000001}
  - replace: s4
  - insert: s4 BUT000
    values:
      - {PARTNER: 0001000000, BPEXT: ANOTHER}
  - start: customer.yaml
    expect:
      preview:
        delta: {not_in_target: {count: 2}}
        warnings: [{contains: new cycle}]
  - approve: customer.default
    expect:
      reconciliation: {status: mismatch}
