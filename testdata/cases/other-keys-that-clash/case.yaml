about: No two objects may stand for the same source key, whether they are in one plan or one of them was sent earlier.
steps:
  - run: partner.yaml
    expect:
      counts: {selected: 6, loaded: 2, rejected: 4}
      rejects: [{code: duplicate_source_key, count: 4}]
  - rows: s4 BUT000
    fields: [BPEXT]
    expect: {values: [[C1], [S5]]}

  # S1 was loaded as a part of C1, and S5 as an object of its own. Neither is in this plan.
  - delete: ecc ZPARTNERS
  - insert: ecc ZPARTNERS
    values: [{ID: S1}, {ID: C6, ALSO: S1}, {ID: C7, ALSO: S5}]
  - run: partner.yaml
    with: {source_filters: ["ID <> 'C6'"]}
    expect:
      causes: {S1: duplicate_source_key, C7: duplicate_source_key}
  - run: partner.yaml
    with: {source_filters: ["ID = 'C6'"]}
    expect:
      causes: {C6: duplicate_source_key}

  # A change deletes nothing, so C1 still stands for S1 after the source has parted the two.
  - delete: ecc ZPARTNERS
  - insert: ecc ZPARTNERS
    values: [{ID: C1}, {ID: S1}, {ID: S5}]
  - run: partner.yaml
    expect:
      counts: {selected: 3, loaded: 1, skipped: 1, rejected: 1}
  - run: partner.yaml
    expect:
      causes: {S1: duplicate_source_key}

  # An object in doubt may be in the target, with all that it stands for.
  - insert: ecc ZPARTNERS
    values: [{ID: C8, ALSO: S8}]
  - fault: s4 POST A_BusinessPartner
    call: 1
    effect: drop_answer
    then: [{update: s4 BUT000, where: {BPEXT: C8}, set: {NAME_ORG1: Edited}}]
  - run: partner.yaml
    with: {source_filters: ["ID = 'C8'"]}
    expect: {counts: {selected: 1, in_doubt: 1}}
  - insert: ecc ZPARTNERS
    values: [{ID: S8}]
  - run: partner.yaml
    with: {source_filters: ["ID = 'S8'"]}
    expect:
      causes: {S8: duplicate_source_key}
  - rows: s4 BUT000
    expect: {count: 3}
