about: A rerun changes a partner's name, bank account, e-mail address and payer, and adds a sales area. A dropped account is reported.
systems:
  ecc: {generate: 2}
steps:
  - run: examples/business-partner.yaml
    with: &inOrder {sessions: 1}
    expect: {counts: {selected: 4, loaded: 4}}
  - run: examples/partner-functions.yaml
    expect: {counts: {selected: 4, loaded: 4}}
  - update: ecc KNA1
    where: {KUNNR: 0000100001}
    set: {NAME1: Neue Getriebe AG}
  - update: ecc ADR6
    where: {ADDRNUMBER: 0000000001}
    set: {SMTP_ADDR: new@example.com}
  - delete: ecc KNBK
    where: {KUNNR: 0000100001}
  - insert: ecc KNBK
    values: [{KUNNR: 0000100001, BANKS: US, BANKL: 99000002, BANKN: 4711}]
  - insert: ecc KNVV
    values: [{KUNNR: 0000100001, VKORG: 3000, VTWEG: 20, SPART: 00, WAERS: JPY}]
  - insert: ecc KNVI
    values: [{KUNNR: 0000100001, ALAND: JP, TATYP: MWST, TAXKD: 1}]
  - insert: ecc KNVP
    values:
      - {KUNNR: 0000100001, VKORG: 3000, VTWEG: 20, SPART: 00, PARVW: AG, KUNN2: 0000100001}
      - {KUNNR: 0000100001, VKORG: 3000, VTWEG: 20, SPART: 00, PARVW: RE, KUNN2: 0000100001}
      - {KUNNR: 0000100001, VKORG: 3000, VTWEG: 20, SPART: 00, PARVW: RG, KUNN2: 0000100002}
      - {KUNNR: 0000100001, VKORG: 3000, VTWEG: 20, SPART: 00, PARVW: WE, KUNN2: 0000100001}
  - run: examples/business-partner.yaml
    with: *inOrder
    expect: &oneChanged
      status: completed
      counts: {selected: 4, loaded: 1, skipped: 3}
      reconciliation: {status: match}
  - run: examples/partner-functions.yaml
    expect: *oneChanged
  - calls: s4 POST A_BusinessPartner
    expect: {count: 4}
  - rows: s4 KNA1
    where: {KUNNR: 0003000000}
    fields: [NAME1]
    expect: {values: [[Neue Getriebe AG]]}
  - rows: s4 BUT0BK
    where: {PARTNER: 0001000000}
    fields: [BANKS, BANKN, IBAN]
    expect: {values: [[US, 4711, ""]]}
  - rows: s4 ADR6
    where: {SMTP_ADDR: Office.1@example.com}
    expect: {count: 0}
  - rows: s4 KNVP
    where: &payer {VKORG: 3000, VTWEG: 20, PARVW: RG}
    fields: [KUNNR, KUNN2]
    expect: {values: [[0003000000, 0003000001], [0003000001, 0003000001]]}

  # The customer pays for itself again.
  - update: ecc KNVP
    where: {KUNNR: 0000100001, PARVW: RG}
    set: {KUNN2: 0000100001}
  - run: examples/partner-functions.yaml
    expect: *oneChanged
  - rows: s4 KNVP
    where: *payer
    fields: [KUNNR, KUNN2]
    expect: {values: [[0003000000, 0003000000], [0003000001, 0003000001]]}

  - delete: ecc KNBK
    where: {KUNNR: 0000100001}
  - run: examples/business-partner.yaml
    with: *inOrder
    expect:
      reconciliation:
        status: partial
        differences: [{table: A_BusinessPartnerBank, expected: no row}]

  # Two partners that are loaded cannot become one.
  - insert: ecc LFA1
    values: [{LIFNR: 0000100001, KUNNR: 0000100001, KTOKK: 0001, NAME1: Neue Getriebe AG, LAND1: DE, ADRNR: 0000000001}]
  - update: ecc KNA1
    where: {KUNNR: 0000100001}
    set: {LIFNR: 0000100001}
  - run: examples/business-partner.yaml
    with: *inOrder
    expect:
      causes: {C0000100001: duplicate_source_key}
  - rows: s4 LFA1
    expect: {count: 2}
