about: A child that is reached through a link table is compared.
systems:
  ecc: {generate: 1}
steps:
  - run: examples/business-partner-central.yaml
    expect:
      status: completed
      counts: {selected: 2, loaded: 2}
      reconciliation: {status: match}
  - keys: business-partner-central.default
    expect:
      keys: {C0000100001: 0001000000, S0000100001: 0001000001}
  - update: s4 ADRC
    where: {CITY1: Ulm}
    set: {CITY1: Neu-Ulm}
  - delete: s4 BUT020
    where: {PARTNER: 0001000001}
  - reconcile: business-partner-central.default
    expect:
      reconciliation:
        status: mismatch
        differences:
          - {table: ADRC, row: "", field: CITY1, expected: Ulm, found: Neu-Ulm}
          - {table: ADRC, row: "", field: "", expected: a row, found: no row}
