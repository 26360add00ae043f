about: A plan is not loaded if a field of the target has changed since the dry run.
steps:
  - start: items.yaml
    expect:
      counts: {selected: 1, pending: 1}
  - replace: s4
    data: s4-changed
  - approve: items.default
    expect:
      status: failed
      error: {contains: [ROWS-TEXT of Z_LOAD_ZITEMS, was CHAR 20, is CHAR 10]}
  - calls: s4 Z_LOAD_ZITEMS
    expect: {count: 0}
