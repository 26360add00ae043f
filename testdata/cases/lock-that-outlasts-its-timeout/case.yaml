about: An object that is locked for longer than timeouts.lock is rejected.
systems:
  ecc: {generate: 2}
steps:
  - lock: s4 MARA
    key: 000000000000100001
  - run: examples/material.yaml
    with: {timeouts: {lock: 1ms}}
    expect:
      status: partial
      counts: {selected: 2, loaded: 1, rejected: 1}
      causes: {000000000000100001: M3 022}
      reconciliation: {status: match}
