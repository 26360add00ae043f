about: A later reconciliation and an acceptance change the report's verdict, and the earlier proof stays visible.
steps:
  - update: ecc ZITEMS
    set: {TEXT: fine}
  - run: items.yaml
    expect: {status: completed}
  - update: s4 ZITEMS
    where: {ID: A}
    set: {TEXT: edit}
  - reconcile: items.default
    expect:
      reconciliation: {status: partial}
  - report: items.default
    expect:
      green: false
      reconciliation: {status: partial, changed_since_proof: {count: 1}}
      proof: {text: {contains: 2 of 2 objects}}
      findings: [{key: A, kind: different, since_proof: true}]
  - accept: items.default
    all: changed
    expect: {done: [A]}
  - report: items.default
    expect:
      green: true
      headline: {contains: 1 exception accepted}
      history:
        includes:
          - {kind: proof, text: {contains: 2 of 2 objects}}
          - {kind: accept, objects: [{key: A, accepted: {differences: [{found: edit}]}}]}
