about: An object in doubt has its own column in the bridge, in the preview and in the reconciliation.
systems:
  ecc: {generate: 3}
steps:
  - fault: s4 Z_BUPA_CREATE_AND_COMMIT
    call: 2
    effect: fail_update
  - run: customer.yaml
    expect:
      causes: {0000100002: not_saved}
  - insert: s4 BUT000
    values:
      - {PARTNER: 0001000001, TYPE: 2, NAME_ORG1: SAVED LATE}
  - run: customer.yaml
    expect:
      status: partial
      counts: {selected: 3, skipped: 2, in_doubt: 1}
      preview:
        controls: [{totals: [{source: 3, in_doubt: 1, unexplained: 0, target: 2}]}]
      reconciliation:
        status: partial
        controls: [{status: match, totals: [{source: 3, in_doubt: 1, unexplained: 0, target: 2}]}]
