about: A supplier is not created again when its customer is flagged for deletion, or when it gets a customer, with or without the ledger.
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
    expect: {counts: {selected: 2, loaded: 1, skipped: 1}, reconciliation: {status: match}}
  - rows: s4 KNA1
    fields: [LOEVM]
    expect: {values: [[X]]}
  - run: examples/partner-functions.yaml
    expect: &bothMatch {counts: {selected: 2, loaded: 2}, reconciliation: {status: match}}
  - run: examples/business-partner.yaml
    cycle: second
    expect: *bothMatch

  # The other supplier was loaded alone, which only the target knows in a new cycle.
  - insert: ecc KNA1
    values: [{KUNNR: 0000900002, LIFNR: 0000100001, KTOKD: 0001, NAME1: Lager AG, LAND1: DE, ADRNR: 0000000001}]
  - update: ecc LFA1
    where: {LIFNR: 0000100001}
    set: {KUNNR: 0000900002, NAME1: Lager AG, NAME2: "", ADRNR: 0000000001}
  - run: examples/business-partner.yaml
    cycle: third
    expect:
      causes: {C0000900002: duplicate_source_key}
  - rows: s4 LFA1
    expect: {count: 2}

  # A partner whose two sides are flagged is not selected.
  - update: ecc LFA1
    where: {LIFNR: 0000900001}
    set: {LOEVM: X}
  - run: examples/business-partner.yaml
    dry_run: true
    expect:
      counts: {selected: 1}
      preview: {delta: {gone: {examples: {includes: [C0000100001]}}}}
