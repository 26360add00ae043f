about: A plan is not loaded if the name of its target now leads to another system.
systems:
  ecc: {generate: 3}
steps:
  - start: rates.yaml
    expect:
      counts: {selected: 3, pending: 3}
  - calls: s4 Z_LOAD_ZRATES
    expect: {count: 0}
  - replace: s4
    system_id: PRD
  - approve: rates.default
    expect:
      status: failed
      error: {matches: 'made for s4 \(S4H client 100\).* s4 \(PRD client 100\)'}
  - calls: s4 Z_LOAD_ZRATES
    expect: {count: 0}
