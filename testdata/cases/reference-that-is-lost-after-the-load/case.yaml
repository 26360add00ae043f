about: Loaded objects are not green once a number that they refer to belongs to somebody else, although the target has what the plan says.
systems:
  ecc: {generate: 2}
steps:
  - run: customer.yaml
    expect: {counts: {selected: 2, loaded: 2}}
  - run: items.yaml
    expect: {reconciliation: {status: match}}
  - update: s4 BUT000
    where: {BPEXT: 0000100001}
    set: {BPEXT: "", NAME_ORG1: Somebody else}
  - release: customer.default
    keys: [0000100001]
    other_document: true
    expect: {done: [0000100001]}
  - run: customer.yaml
    expect: {reconciliation: {status: match}}
  - report: items.default
    expect: {outdated: true, notices: {includes: [{contains: Objects of customer}]}}
  - reconcile: items.default
    expect:
      reconciliation: {status: partial, matched: 3, lost_references: {examples: ["customer:0000100001"]}}
  - run: items.yaml
    expect:
      reconciliation: {status: partial, lost_references: none, stale: {examples: [A]}}
