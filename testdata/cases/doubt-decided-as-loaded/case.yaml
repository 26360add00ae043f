about: An object that a person has decided is loaded is still compared. A wrong decision is refused.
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
    key: 100002
    loaded: true
    expect: {error: {contains: leading zeros}}
  - decide: customer.default
    key: 0000100001
    loaded: true
    expect: {error: {contains: is not in doubt}}
  - decide: customer.default
    key: 0000100002
    loaded: true
    target_key: 1000000
    expect: {error: {contains: belongs to object 0000100001}}
  - decide: customer.default
    key: 0000100002
    loaded: true
    target_key: 12345678901
    expect: {error: {contains: key field PARTNER}}
  - decide: customer.default
    key: 0000100002
    loaded: true
    expect: {loaded: true, by: the test}
  - doubts: customer.default
    expect:
      doubts: none
  - reconcile: customer.default
    expect:
      reconciliation: {status: partial, different: {examples: [0000100002]}}
  - update: s4 BUT000
    where: {BPEXT: 0000100002}
    set: {BU_SORT1: C2}
  - reconcile: customer.default
    expect:
      counts: {selected: 3, loaded: 3}
      reconciliation: {status: match}
  - report: customer.default
    expect:
      history: {includes: [{kind: doubt_decided, text: {contains: is loaded}}]}
