about: If the change of a loaded object is rejected, by the dry run or by the target, the target has old values, and that is no match.
systems:
  ecc: {generate: 2}
steps:
  - run: examples/business-partner.yaml
    expect: {status: completed}
  - update: ecc KNB1
    where: {KUNNR: 0000100001}
    set: {ZTERM: ZZZZ}
  - update: ecc KNA1
    where: {KUNNR: 0000100002}
    set: {SPERZ: X}
  - run: examples/business-partner.yaml
    expect: &stale
      counts: {selected: 4, skipped: 2, rejected: 2}
      reconciliation:
        status: partial
        compared: 4
        rejected_changes: 2
        stale: {count: 2, source_changed: 2}
  - reconcile: business-partner.default
    expect: *stale
  - accept: business-partner.default
    all: stale
    expect:
      counts: {rejected: 2}
      reconciliation: {status: match, accepted: {count: 2}}

  # The plan has no values for this partner. Its acceptance ends all the same when the target changes.
  - update: s4 BUT000
    where: {BPEXT: C0000100002}
    set: {NAME_ORG1: Edited}
  - reconcile: business-partner.default
    expect:
      reconciliation:
        status: partial
        stale: {examples: [C0000100002]}
