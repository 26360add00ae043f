about: A supplier that was loaded with its customer is not created again when the customer is flagged for deletion, with or without the ledger.
systems:
  ecc: {generate: 1}
steps:
  - insert: ecc LFA1
    values: [{LIFNR: 0000900001, KUNNR: 0000100001, KTOKK: 0001, NAME1: Getriebe AG, LAND1: DE, ADRNR: 0000000001}]
  - update: ecc KNA1
    where: {KUNNR: 0000100001}
    set: {LIFNR: 0000900001, NAME1: Getriebe AG, NAME2: ""}
  - run: examples/business-partner.yaml
    expect:
      counts: {selected: 2, loaded: 2}
      reconciliation: {status: match, followed_by: partner-functions}
  - update: ecc KNA1
    where: {KUNNR: 0000100001}
    set: {LOEVM: X}
  - run: examples/business-partner.yaml
    expect: &rejected
      status: partial
      causes: {S0000900001: duplicate_source_key}
  - run: examples/business-partner.yaml
    cycle: another
    expect: *rejected
  - rows: s4 LFA1
    expect: {count: 2}

  # The way to green.
  - update: s4 BUT000
    where: {BPEXT: C0000100001}
    set: {XDELE: X}
  - release: business-partner.default
    keys: [C0000100001]
    expect: {done: [C0000100001]}
  - run: examples/business-partner.yaml
    expect:
      status: completed
      counts: {selected: 2, loaded: 1, skipped: 1}
      reconciliation: {status: match}
