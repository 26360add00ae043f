about: What the business changes in the target after a match shows as changed since that proof, and can be accepted as a whole.
systems:
  ecc: {generate: 3}
steps:
  - run: customer.yaml
    expect:
      counts: {selected: 3, loaded: 3}
      reconciliation: {status: match}
  - update: s4 BUT000
    where: {BPEXT: 0000100001}
    set: {NAME_ORG1: New name}
  - delete: s4 BUT000
    where: {BPEXT: 0000100002}
  - update: ecc KNA1
    where: {KUNNR: 0000100003}
    set: {NAME1: Renamed}
  - run: customer.yaml
    expect:
      reconciliation:
        changed_since_proof: {examples: [0000100001, 0000100002]}
  - accept: customer.default
    all: changed
    expect:
      done: [0000100001, 0000100002]
      reconciliation: {status: partial, changed_since_proof: none, accepted: {count: 2}, stale: {examples: [0000100003]}}
