about: A rerun warns of an object in doubt, and does not send it.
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
  - doubts: customer.default
    expect:
      doubts:
        0000100002: {matches: 'BU_SORT1.*"C2".*"EDITED"'}
  - run: customer.yaml
    expect:
      status: partial
      counts: {selected: 3, skipped: 2, in_doubt: 1}
      preview:
        warnings: [{contains: [1 object, in doubt]}]
  - rows: s4 BUT000
    expect: {count: 3}
