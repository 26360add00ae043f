about: Objects that were loaded with street and city swapped are stale under the corrected mapping, until SAP has the right values.
systems:
  ecc: {generate: 1}
steps:
  - update: ecc KNA1
    set: {STRAS: Mühlenstraße 44, ORT01: Ulm}
  - run: swapped.yaml
    expect:
      counts: {selected: 1, loaded: 1}
      reconciliation: {status: match}
  - run: customer.yaml
    expect:
      status: completed
      reconciliation: {status: mismatch, stale: {count: 1, mapping_changed: 1, source_changed: none}, differences: {count: 2}}
  - update: s4 ADRC
    set: {STREET: Mühlenstraße 44, CITY1: Ulm}
  - reconcile: customer.default
    expect:
      reconciliation: {status: match, matched: 1, accepted: none}
