about: An object is orphaned if the same selection, or a wider one, no longer finds it. Objects of other filters are not.
systems:
  ecc: {generate: 3}
steps:
  - run: customer.yaml
    with: {source_filters: ["LAND1 = 'DE'", "LOEVM = ''"]}
    expect:
      counts: {selected: 1, loaded: 1}
      reconciliation: {status: match}
  - run: customer.yaml
    with: {source_filters: ["LAND1 <> 'DE'"]}
    expect:
      counts: {selected: 2, loaded: 2}
      reconciliation: {status: match}
  - run: customer.yaml
    with: {source_filters: ["KUNNR = '0000100002'"]}
    expect:
      counts: {selected: 1, skipped: 1}
      reconciliation: {status: match}
  - delete: ecc KNA1
    where: {KUNNR: 0000100001}
  - delete: ecc KNA1
    where: {KUNNR: 0000100002}
  - run: customer.yaml
    with: {source_filters: ["loevm='' AND land1='DE'"]}
    expect:
      counts: none
      reconciliation: {status: mismatch, orphaned: {examples: [0000100001]}}
  - run: customer.yaml
    with: {source_filters: ["KUNNR = '0000100002'"]}
    expect:
      reconciliation: {status: mismatch, orphaned: {examples: [0000100002]}}
  - run: customer.yaml
    expect:
      status: completed
      reconciliation: {status: partial, orphaned: {examples: [0000100001, 0000100002]}}
  - delete: s4 BUT000
    where: {BPEXT: 0000100001}
  - release: customer.default
    all: orphaned
    expect:
      done: [0000100001]
      refused: {0000100002: {contains: still has it}}
      reconciliation: {status: partial, orphaned: {examples: [0000100002]}}
  - accept: customer.default
    keys: [0000100002]
    expect:
      reconciliation: {status: match, orphaned: none, accepted_orphans: {count: 1}}
  # The acceptance ends when the orphan changes in the target.
  - update: s4 BUT000
    where: {BPEXT: 0000100002}
    set: {NAME_ORG1: Changed}
  - run: customer.yaml
    expect:
      reconciliation: {status: partial, orphaned: {examples: [0000100002]}}
