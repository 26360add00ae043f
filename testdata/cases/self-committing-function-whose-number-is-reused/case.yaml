about: Without a legacy reference, another document under the returned number is not taken for the object.
systems:
  ecc: {generate: 3}
steps:
  - fault: s4 Z_BUPA_CREATE_AND_COMMIT
    call: 2
    effect: fail_update
    then:
      - insert: s4 BUT000
        values:
          - {PARTNER: 0001000001, TYPE: 2, NAME_ORG1: Another firm}
  - run: customer.yaml
    expect:
      status: partial
      counts: {selected: 3, loaded: 2, in_doubt: 1}
  - doubts: customer.default
    expect:
      doubts: {0000100002: {contains: 0001000001}}
