about: No second run loads a business partner twice, even if each of them is approved.
systems:
  ecc: {generate: 15}
steps:
  - run: examples/business-partner.yaml
    expect:
      status: completed
      counts: {selected: 30, loaded: 30}
      reconciliation: {status: match}
  - rows: s4 BUT000
    remember_as: loaded
    expect: {count: 30}
  - calls: s4 BAPI_TRANSACTION_COMMIT
    expect: {count: 30}
  - run: examples/business-partner.yaml
    expect:
      status: completed
      counts: {selected: 30, skipped: 30}
      reconciliation: {status: match, matched: 30}
  - run: examples/business-partner.yaml
    with: {name: renamed}
    expect:
      status: failed
      counts: {selected: 30, rejected: 30}
      preview: {ledger: {new: true}}
      rejects: [{code: already_in_target, count: 30}]
      reconciliation: {status: mismatch}
  - lose: ledger
  - run: examples/business-partner.yaml
    expect:
      status: failed
      counts: {selected: 30, rejected: 30}
      preview: {ledger: {new: true}}
      rejects: [{code: already_in_target, count: 30}]
      reconciliation: {status: mismatch}
  - rows: s4 BUT000
    same_as: loaded
    expect: {count: 30}
  - calls: s4 BAPI_TRANSACTION_COMMIT
    expect: {count: 30}
