about: Without a legacy reference, another document under the number of a lost commit leaves the object in doubt.
systems:
  ecc: {generate: 2}
steps:
  - fault: s4 BAPI_TRANSACTION_COMMIT
    call: 2
    effect: drop_request
    then:
      - insert: s4 BUT000
        values:
          - {PARTNER: 0001000001, NAME_ORG1: Another firm}
  - run: customer.yaml
    expect:
      status: partial
      counts: {selected: 2, loaded: 1, in_doubt: 1}
