about: A function that commits by itself does not report a failed update. The object is rejected, and a rerun loads it.
systems:
  ecc: {generate: 3}
steps:
  - fault: s4 Z_BUPA_CREATE_AND_COMMIT
    call: 2
    effect: fail_update
  - run: customer.yaml
    expect:
      status: partial
      counts: {selected: 3, loaded: 2, rejected: 1}
      causes: {0000100002: not_saved}
      reconciliation: {status: match}
  - run: customer.yaml
    expect:
      status: completed
      counts: {selected: 3, loaded: 1, skipped: 2}
      reconciliation: {status: match}
  - rows: s4 BUT000
    expect: {count: 3}
