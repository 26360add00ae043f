about: An object that appears in the target after the dry run is not sent.
systems:
  ecc: {generate: 3}
steps:
  - start: bank.yaml
    expect:
      counts: {selected: 3, pending: 3}
  - insert: s4 BNKA
    values:
      - {BANKS: DE, BANKL: 99000001}
  - approve: bank.default
    expect:
      status: partial
      counts: {selected: 3, loaded: 2, rejected: 1}
      causes: {DE/99000001: already_in_target}
      reconciliation: {status: match}
  - rows: s4 BNKA
    expect: {count: 3}
