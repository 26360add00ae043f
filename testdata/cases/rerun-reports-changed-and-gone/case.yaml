about: A rerun reports the objects that have changed in the source or are gone, and does not send them.
systems:
  ecc: {generate: 3}
steps:
  - run: customer.yaml
    expect:
      status: completed
      counts: {selected: 3, loaded: 3}
      reconciliation: {status: match}
  - rows: s4 BUT000
    remember_as: loaded
    expect: {count: 3}
  - update: ecc KNA1
    where: {KUNNR: 0000100001}
    set: {NAME1: Renamed}
  - delete: ecc KNA1
    where: {KUNNR: 0000100002}
  - run: customer.yaml
    expect:
      status: completed
      counts: {selected: 2, skipped: 2}
      preview:
        delta:
          changed: {count: 1, examples: [0000100001]}
          gone: {count: 1, examples: [0000100002]}
          resent: none
          not_in_target: none
        warnings: {count: 2}
      reconciliation:
        status: partial
        stale: {count: 1, examples: [0000100001], source_changed: 1}
        orphaned: {count: 1, examples: [0000100002]}
  - rows: s4 BUT000
    same_as: loaded
    expect: {count: 3}
