about: After reruns, the report has every approval, correction and release, and a masked correction stays masked when the mask is gone.
steps:
  - run: items.yaml
    expect: {status: partial}
  - rejects: items.default
    out: fixed.csv
    expect: {objects: 1}
  - edit: fixed.csv
    where: {key: A}
    set: {TEXT: short}
  - run: items.yaml
    with: {mask: [TEXT]}
    corrections: fixed.csv
    expect: {status: completed}
  - delete: s4 ZITEMS
    where: {ID: B}
  - reconcile: items.default
    expect:
      reconciliation: {missing: {count: 1}}
  - release: items.default
    all: missing
    expect: {done: [B]}
  - report: items.default
    expect:
      green: false
      status: partial
      counts: {selected: 2, loaded: 1, pending: 1}
  - run: items.yaml
    expect: {status: completed}
  - report: items.default
    expect:
      green: true
      headline: completed, reconciliation match (completeness not checked)
      corrections: none
      history:
        includes:
          - {kind: run, text: {contains: ended partial}}
          - {kind: correction, corrections: [{key: A, field: TEXT, from: "***", to: "***"}]}
          - {kind: release, reason: a test, objects: [{key: B}]}
          - {kind: approval}
