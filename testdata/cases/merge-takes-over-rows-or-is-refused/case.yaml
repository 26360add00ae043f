about: A survivor takes over the rows that it lacks. A row that would be lost refuses the merge, unless the definition gives it up.
steps:
  # The map is a chain, and has lost its leading zeros.
  - run: partner.yaml
    with: {merge: {mapping: {2: 1, 3: 2}}}
    expect:
      status: partial
      counts: {selected: 3, loaded: 1, merged: 1, rejected: 1}
      rejects: [{code: merge_conflict, field: taxes.TAXNUM, examples: [{key: 0000000003}]}]
      preview:
        merges: {new: 1, examples: [{key: 0000000002, text: into 0000000001}], rows: [{child: taxes, taken_over: 1, equal: 1, given_up: 0}]}
      reconciliation:
        controls: [{status: match, totals: [{source: 4, merged: 1, rejected: 1, target: 2}]}]
  - rows: s4 DFKKBPTAXNUM
    fields: [TAXNUM]
    expect: {values: [[DE811907980], [FR40303265045]]}
  - run: contact.yaml
    expect:
      causes: {0000000003: reference_not_loaded}

  # The survivor stays as it is, and so nothing is sent.
  - run: partner.yaml
    with: {merge: {mapping: {2: 1, 3: 2}, prefer_survivor: taxes}}
    expect:
      status: completed
      counts: {selected: 3, skipped: 1, merged: 2}
      preview:
        merges: {new: 1, examples: [{key: 0000000003}, {key: 0000000002}], rows: [{taken_over: 1, equal: 1, given_up: 1}]}
      reconciliation:
        status: match
        controls: [{totals: [{source: 4, merged: 2, target: 2}]}]
  - run: contact.yaml
    expect: {status: completed}
  - rows: s4 BUT000
    fields: [PARTNER, BPEXT, BU_SORT1]
    expect: {values: [[0001000000, 0000000001, ""], [0001000001, K0000000001, 1000000], [0001000002, K0000000002, 1000000], [0001000003, K0000000003, 1000000]]}

  # The control of another slice counts the merged rows too.
  - insert: ecc ZPARTNERS
    values: [{ID: 0000000009, NAME: Another slice}]
  - run: partner.yaml
    with: {source_filters: ["ID = '0000000009'"]}
    expect:
      reconciliation:
        controls: [{status: match, totals: [{source: 4, merged: 2, target: 2}]}]
  - delete: ecc ZPARTNERS
    where: {ID: 0000000009}
  - delete: s4 BUT000
    where: {BPEXT: 0000000009}
  - release: partner.default
    keys: [0000000009]
    expect: {done: [0000000009]}

  # A row that the definition loses is not explained by the merge.
  - insert: ecc ZTAXES
    values: [{ID: 0000000003, TAXTYPE: US2, TAXNUM: 99-0000001}]
  - run: partner.yaml
    with:
      merge: {mapping: {2: 1, 3: 2}, prefer_survivor: taxes}
      children:
        - name: taxes
          source_table: ZTAXES
          source_filters: ["TAXTYPE <> 'US2'"]
          join: {ID: ID}
          navigation: to_BusinessPartnerTax
          field_mapping: [{source_field: TAXTYPE, target_field: BPTaxType}, {source_field: TAXNUM, target_field: BPTaxNumber}]
    expect:
      reconciliation:
        controls: [{status: mismatch, totals: [{source: 5, merged: 2, unexplained: 1}]}]

  # A row that the survivor takes over rejects it, and its duplicates with it.
  - insert: ecc ZTAXES
    values: [{ID: 0000000003, TAXTYPE: ZZ9, TAXNUM: 1}]
  - run: partner.yaml
    with: {merge: {mapping: {2: 1, 3: 2}, prefer_survivor: taxes}}
    expect:
      counts: {selected: 3, rejected: 3}
      rejects: {includes: [{code: survivor_not_loaded, count: 2}]}
  - rejects: partner.default
    out: rejects.csv
    expect: {objects: 3}

  # A map that has lost its entries loads no duplicate, until a person ends the merge.
  - delete: ecc ZTAXES
    where: {TAXTYPE: ZZ9}
  - update: ecc ZPARTNERS
    where: {ID: 0000000003}
    set: {NAME: Another company after all}
  - run: partner.yaml
    with: {merge: {mapping: {2: 1}}}
    expect:
      causes: {0000000003: already_merged}
  - release: partner.default
    keys: [0000000003]
    expect: {done: [0000000003]}
  - run: partner.yaml
    with: {merge: {mapping: {2: 1}}}
    expect:
      counts: {selected: 3, loaded: 1, skipped: 1, merged: 1}
      reconciliation: {status: match}
  - run: contact.yaml
    expect:
      reconciliation: {stale: {examples: [0000000003]}}
