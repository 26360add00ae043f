about: An object that differs only in its legacy reference is still in the target, whatever the person says.
systems:
  ecc: {generate: 3}
steps:
  - run: customer.yaml
    expect:
      counts: {selected: 3, loaded: 3}
      reconciliation: {status: match}
  - update: s4 BUT000
    where: {BPEXT: 0000100001}
    set: {BPEXT: EDITED}
  - release: customer.default
    keys: [0000100001]
    other_document: true
    expect:
      done: none
      refused: {0000100001: {contains: still has it}}
