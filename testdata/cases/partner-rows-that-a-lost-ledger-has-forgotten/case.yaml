about: Rows that the source has dropped are reported although no ledger knows that they were sent.
systems:
  ecc: {generate: 2}
steps:
  - run: examples/business-partner.yaml
    expect: {status: completed}
  - delete: ecc ADR6
    where: {ADDRNUMBER: 0000000001}
  - update: ecc KNA1
    where: {KUNNR: 0000100002}
    set: {STCEG: "", STCD1: "", STCD2: ""}
  - delete: ecc KNVI
    where: {KUNNR: 0000100001}
  - lose: ledger
  - run: examples/business-partner.yaml
    expect:
      reconciliation:
        status: partial
        different: {count: 2}
        differences: {includes: [{table: A_AddressEmailAddress}, {table: A_BusinessPartnerTaxNumber}, {table: A_CustomerSalesAreaTax}]}
