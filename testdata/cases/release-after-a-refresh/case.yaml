about: After a refresh, objects are released and loaded again. One whose number another document has got needs a look by a person.
systems:
  ecc: {generate: 3}
steps:
  - run: customer.yaml
    expect:
      counts: {selected: 3, loaded: 3}
      reconciliation: {status: match}
  - replace: s4
  - insert: s4 BUT000
    values:
      - {PARTNER: 0001000001, TYPE: 2, BPEXT: ANOTHER, NAME_ORG1: Another firm}
  - run: customer.yaml
    expect:
      reconciliation: {status: mismatch, missing: {count: 2}, different: {examples: [0000100002]}}
  - release: customer.default
    keys: [0000100001, 0000100002, 0000100003, 100001]
    expect:
      done: [0000100001, 0000100003]
      refused: {0000100002: {contains: --other-document}, 100001: {contains: leading zeros}}
  - release: customer.default
    keys: [0000100002]
    other_document: true
    expect:
      counts: {selected: 3, pending: 3}
  - run: customer.yaml
    expect:
      counts: {selected: 3, loaded: 3}
      reconciliation: {status: match}
  - rows: s4 BUT000
    fields: [BPEXT]
    expect:
      values: [[0000100001], [ANOTHER], [0000100002], [0000100003]]
