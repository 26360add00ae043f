about: An acceptance holds for later runs, and ends when the value changes in the source or in the target.
systems:
  ecc: {generate: 3}
steps:
  - run: customer.yaml
    expect:
      counts: {selected: 3, loaded: 3}
      reconciliation: {status: match}
  - update: ecc KNA1
    where: {KUNNR: 0000100001}
    set: {NAME1: Renamed}
  - run: customer.yaml
    expect:
      reconciliation: {status: partial, stale: {count: 1}}
  - accept: customer.default
    keys: [0000100001, 0000100002]
    expect:
      done: [0000100001]
      refused: {0000100002: {contains: no finding}}
      reconciliation: {status: match, matched: 2, stale: none, accepted: {examples: [0000100001]}}
  - run: customer.yaml
    expect:
      reconciliation: {status: match, accepted: {count: 1}}
  - update: ecc KNA1
    where: {KUNNR: 0000100001}
    set: {NAME1: Renamed again}
  - run: customer.yaml
    expect:
      reconciliation: {status: partial, stale: {count: 1}, accepted: none}
  # The person accepts what the reconciliation has shown, and not what has happened since.
  - update: s4 BUT000
    where: {BPEXT: 0000100001}
    set: {NAME_ORG1: Edited}
  - accept: customer.default
    all: stale
    expect:
      done: [0000100001]
      reconciliation: {status: partial, stale: {count: 1}, differences: [{found: Edited}]}
