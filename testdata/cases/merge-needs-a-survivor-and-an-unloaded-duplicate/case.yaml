about: A duplicate that cannot be merged is rejected, and never loaded by itself.
steps:
  - validate: partner.yaml
    with: {value_maps: {same: {from: {system: ecc, table: ZNONE, key: ID, value: NAME}}}, merge: {map: same}}
    expect:
      errors: {transforms_valid: {contains: [merge, ZNONE]}}
  - run: partner.yaml
    with:
      source_filters: ["ID <> 'D'"]
      merge: {mapping: {A: B, B: A, C: D, D: D, E: F, G: "", X: G}}
    expect:
      counts: {selected: 7, loaded: 2, rejected: 5}
      causes: {A: circular_merge, B: circular_merge, C: survivor_not_selected, E: survivor_not_loaded, F: too_long}
      preview: {warnings: {includes: [{contains: [will not be merged, X]}]}}

  # H is loaded, and stays an object of its own.
  - run: partner.yaml
    with: {source_filters: ["ID IN ('G', 'H')"], merge: {mapping: {H: G}}}
    expect:
      status: partial
      causes: {H: loaded_by_itself}

  # The target refuses the survivor. When a later run loads it without the merge, the merge does not come back.
  - fault: s4 POST A_BusinessPartner
    call: 1
    message: {type: E, id: ZZ, number: 001, text: Not allowed}
  - run: partner.yaml
    with: {source_filters: ["ID IN ('A', 'B')"], merge: {mapping: {B: A}}}
    expect:
      status: failed
      causes: {A: ZZ 001, B: survivor_not_loaded}
  - run: partner.yaml
    with: {source_filters: ["ID = 'A'"]}
    expect: {status: completed}
  - run: partner.yaml
    with: {source_filters: ["ID = 'B'"]}
    expect: {status: completed}

  # Without a merge, two objects with one legacy reference are a mistake.
  - run: partner.yaml
    cycle: second
    dry_run: true
    with:
      source_filters: ["ID IN ('C', 'D')"]
      field_mapping:
        - {value: "2", target_field: BusinessPartnerCategory}
        - {source_field: ID, target_field: BusinessPartnerIDByExtSystem, transform: {type: lookup, config: {mapping: {C: C, D: C}}}}
    expect:
      causes: {C: duplicate_legacy_reference, D: duplicate_legacy_reference}

  # Without its ledger, the run finds the duplicate in the target.
  - lose: ledger
  - run: partner.yaml
    with: {source_filters: ["ID IN ('C', 'H')"], merge: {mapping: {H: C}}}
    expect:
      causes: {H: loaded_by_itself}
  - rows: s4 BUT000
    fields: [BPEXT]
    expect: {values: [[G], [H], [A], [B], [C]]}
