about: A commit that was given up and then appears, with other values, puts its object in doubt. It is not sent again.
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
  - rows: s4 BUT000
    expect: {count: 3}
