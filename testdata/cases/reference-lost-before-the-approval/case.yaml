about: The keys that xref has used are checked again when the load begins.
systems:
  ecc: {generate: 2}
steps:
  - run: customer.yaml
    expect: {counts: {selected: 2, loaded: 2}}
  - start: items.yaml
    expect: {counts: {selected: 3, pending: 3}}
  - update: s4 BUT000
    where: {BPEXT: 0000100002}
    set: {BPEXT: OTHER}
  - approve: items.default
    expect:
      error: {contains: [since the dry run, customer 0000100002, Start a new run]}
      counts: {selected: 3, pending: 3}
  - rows: s4 ZITEMS
    expect: {count: 0}
  - update: s4 BUT000
    where: {BPEXT: OTHER}
    set: {BPEXT: 0000100002}
  - run: items.yaml
    expect: {status: completed, reconciliation: {status: match}}
