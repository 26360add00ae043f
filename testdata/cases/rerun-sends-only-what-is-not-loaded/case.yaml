about: A rerun sends only the objects that are not loaded yet.
systems:
  ecc: {generate: 3}
steps:
  - update: ecc KNA1
    where: {KUNNR: 0000100002}
    set: {LAND1: XX}
  - run: customer.yaml
    expect:
      status: partial
      counts: {selected: 3, loaded: 2, rejected: 1}
      preview: {ledger: {new: true}}
      reconciliation: {status: match}
  - update: ecc KNA1
    where: {KUNNR: 0000100002}
    set: {LAND1: US}
  - run: customer.yaml
    expect:
      status: completed
      counts: {selected: 3, loaded: 1, skipped: 2}
      preview: {ledger: {new: false, location: {matches: 'ledger\.db$|^postgres'}}}
      reconciliation: {status: match}
  - run: customer.yaml
    expect:
      status: completed
      counts: {selected: 3, skipped: 3}
      reconciliation: {status: match}
  - calls: s4 BAPI_BUPA_CREATE_FROM_DATA
    expect: {count: 4}
  - rows: s4 BUT000
    expect: {count: 3}
