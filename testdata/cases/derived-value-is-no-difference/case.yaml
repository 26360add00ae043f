about: SAP may fill in a derived field that was sent blank. A value that was sent must stay, and is not taken for a derived one later.
systems:
  ecc: {generate: 1}
steps:
  - run: examples/accounting-document.yaml
    expect: {status: completed}
  - update: s4 BSEG
    set: {PRCTR: 0000001000}
  - reconcile: accounting-document.default
    expect: {reconciliation: {status: match}}
  - update: ecc BSEG
    set: {ZUONR: ""}
  - run: examples/accounting-document.yaml
    expect:
      reconciliation: {stale: {count: 1}, differences: [{field: ZUONR}, {field: ZUONR}]}
  - update: ecc BSEG
    set: {ZUONR: SENT}
  - update: s4 BSEG
    set: {ZUONR: OTHER}
  - run: examples/accounting-document.yaml
    expect:
      reconciliation: {differences: [{field: ZUONR, expected: SENT, found: OTHER}, {field: ZUONR}]}
