about: An object that a person has decided is not loaded is sent again, but only once the target does not have it.
systems:
  ecc: {generate: 3}
steps:
  # The answer to the second commit is lost, and someone changes the partner before the worker looks for it.
  - fault: s4 BAPI_TRANSACTION_COMMIT
    call: 2
    effect: drop_answer
    then:
      - update: s4 BUT000
        where: {BPEXT: 0000100002}
        set: {BU_SORT1: EDITED}
  - run: customer.yaml
    expect:
      status: partial
      counts: {selected: 3, loaded: 2, in_doubt: 1}
      reconciliation: {status: partial, in_doubt: {examples: [0000100002]}}
  - rows: s4 BUT000
    expect: {count: 3}
  - decide: customer.default
    key: 0000100002
    loaded: false
    expect: {loaded: false}
  - run: customer.yaml
    expect:
      status: partial
      counts: {selected: 3, skipped: 2, rejected: 1}
      causes: {0000100002: already_in_target}
      reconciliation: {status: match}
  - delete: s4 BUT000
    where: {BPEXT: 0000100002}
  - run: customer.yaml
    expect:
      status: completed
      counts: {selected: 3, loaded: 1, skipped: 2}
      reconciliation: {status: match}
  - rows: s4 BUT000
    expect: {count: 3}
