about: A BAPI that no shipped definition uses needs only a definition.
systems:
  ecc: {generate: 5}
steps:
  - run: bank.yaml
    expect:
      status: completed
      counts: {selected: 5, loaded: 5}
      reconciliation: {status: match}
  - rows: s4 BNKA
    fields: [BANKS, BANKL, BANKA, STRAS, ORT01, SWIFT, BNKLZ]
    same_as: ecc
    expect: {count: 5}
