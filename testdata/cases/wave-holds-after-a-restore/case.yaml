about: A wave does not go on past a migration some of whose objects are missing in the target.
systems:
  ecc: {generate: 2}
steps:
  - run: customer.yaml
    expect: {counts: {selected: 2, loaded: 2}}
  - delete: s4 BUT000
    where: {BPEXT: 0000100002}
  - run: wave.yaml
    expect:
      status: partial
      migrations:
        - {name: customer, reconciliation: {status: partial}}
        - {name: items, status: held, error: {contains: [it depends on customer, 1 missing]}}
  - rows: s4 ZITEMS
    expect: {count: 0}
  - release: customer.default
    all: missing
    expect: {done: [0000100002]}
  - run: wave.yaml
    expect: {status: completed, reconciliation: {status: match}}
