about: No second run loads a business partner twice, even if each of them is approved.
systems:
  ecc: {generate: 11}
steps:
  - run: examples/business-partner-central.yaml
    expect:
      status: completed
      counts: {selected: 22, loaded: 22}
      reconciliation: {status: match}
  - rows: s4 BUT000
    remember_as: loaded
    expect: {count: 22}
  - calls: s4 BAPI_TRANSACTION_COMMIT
    expect: {count: 22}
  - run: examples/business-partner-central.yaml
    expect:
      status: completed
      counts: {selected: 22, skipped: 22}
      reconciliation: {status: match, matched: 22}
  - run: examples/business-partner-central.yaml
    with: {name: renamed}
    expect:
      status: failed
      counts: {selected: 22, rejected: 22}
      preview: {ledger: {new: true}}
      rejects: [{code: already_in_target, count: 22}]
      reconciliation: {status: mismatch}
  - lose: ledger
  - run: examples/business-partner-central.yaml
    expect:
      status: failed
      counts: {selected: 22, rejected: 22}
      preview: {ledger: {new: true}}
      rejects: [{code: already_in_target, count: 22}]
      reconciliation: {status: mismatch}
  - rows: s4 BUT000
    same_as: loaded
    expect: {count: 22}
  - calls: s4 BAPI_TRANSACTION_COMMIT
    expect: {count: 22}
