about: A document under the number of a lost commit may be the lost one, even with another legacy reference. A person decides.
systems:
  ecc: {generate: 2}
steps:
  - fault: s4 BAPI_TRANSACTION_COMMIT
    call: 2
    effect: drop_request
    then:
      - insert: s4 BUT000
        values:
          - {PARTNER: 0001000001, TYPE: 2, BPEXT: ANOTHER, NAME_ORG1: Another firm}
  - run: customer.yaml
    expect:
      status: partial
      counts: {selected: 2, loaded: 1, in_doubt: 1}
  - decide: customer.default
    key: 0000100002
    loaded: false
    expect: {loaded: none, by: the test}
  - run: customer.yaml
    expect:
      status: completed
      counts: {selected: 2, loaded: 1, skipped: 1}
      reconciliation: {status: partial, duplicated: {examples: [0000100002]}}
  - accept: customer.default
    keys: [0000100002]
    expect:
      reconciliation: {status: match}
  - keys: customer.default
    expect:
      keys: {0000100001: 0001000000, 0000100002: 0001000002}
  - rows: s4 BUT000
    fields: [BPEXT]
    expect:
      values: [[0000100001], [ANOTHER], [0000100002]]
