about: With a legacy reference, another document under the number of a lost commit is not taken for the lost one.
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
      status: completed
      counts: {selected: 2, loaded: 2}
      reconciliation: {status: match}
  - keys: customer.default
    expect:
      keys: {0000100001: 0001000000, 0000100002: 0001000002}
  - rows: s4 BUT000
    fields: [BPEXT]
    expect:
      values: [[0000100001], [ANOTHER], [0000100002]]
