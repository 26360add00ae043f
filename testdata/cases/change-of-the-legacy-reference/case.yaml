about: While objects are loaded, a change to their legacy reference is refused. A change in the source is only stale.
systems:
  ecc: {generate: 2}
steps:
  - run: by-name.yaml
    expect: {counts: {selected: 2, loaded: 2}}
  - update: ecc KNA1
    where: {KUNNR: 0000100002}
    set: {NAME1: Renamed}
  - run: by-name.yaml
    expect: {reconciliation: {stale: {count: 1}}}
  - run: customer.yaml
    expect:
      error: {contains: [how the legacy reference is made, "0000100001", NAME_ORG1, BPEXT]}
  # The way out for a reference that was wrong at first.
  - delete: s4 BUT000
  - run: customer.yaml
    expect: {reconciliation: {missing: {count: 2}}}
  - release: customer.default
    all: missing
    expect: {done: {count: 2}}
  - run: customer.yaml
    expect: {counts: {selected: 2, loaded: 2}, reconciliation: {status: match}}
  - run: prefixed.yaml
    expect:
      error: {contains: [how the legacy reference is made, C0000100001, release]}
