about: After the ledger is lost, objects that the target has once and equal are adopted. Nothing is loaded twice.
systems:
  ecc: {generate: 3}
steps:
  - run: customer.yaml
    expect:
      counts: {selected: 3, loaded: 3}
      reconciliation: {status: match}
  - lose: ledger
  - update: s4 BUT000
    where: {BPEXT: 0000100002}
    set: {NAME_ORG1: Edited}
  - insert: s4 BUT000
    values:
      - {PARTNER: 0002000000, TYPE: 2, BPEXT: 0000100003}
  - run: customer.yaml
    dry_run: true
    expect:
      causes: {0000100001: already_in_target, 0000100002: already_in_target, 0000100003: already_in_target}
  - adopt: customer.default
    all: already_in_target
    expect:
      done: [0000100001]
      refused: {0000100002: {contains: Edited}, 0000100003: {contains: 2 objects}}
      counts: {selected: 3, skipped: 1, rejected: 2}
  - report: customer.default
    expect:
      green: false
      status: partial
      rejected_objects: [{key: 0000100002}, {key: 0000100003}]
      history: {includes: [{kind: adopt, objects: [{key: 0000100001}]}]}
  - update: s4 BUT000
    where: {BPEXT: 0000100002}
    set: {NAME_ORG1: Example Nuts; Bolts 2}
  - delete: s4 BUT000
    where: {PARTNER: 0002000000}
  - adopt: customer.default
    keys: [0000100001, 0000100002, 0000100003]
    expect:
      done: [0000100002, 0000100003]
      refused: {0000100001: {contains: loaded already}}
  - run: customer.yaml
    expect:
      status: completed
      counts: {selected: 3, skipped: 3}
      reconciliation: {status: match}
  - keys: customer.default
    expect:
      keys: {0000100001: 0001000000, 0000100002: 0001000001, 0000100003: 0001000002}
  - calls: s4 BAPI_TRANSACTION_COMMIT
    expect: {count: 3}
