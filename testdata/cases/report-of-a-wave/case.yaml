about: A wave's report has the history and the latest reconciliation of each migration, and is green only when the last exception is resolved.
steps:
  - run: wave.yaml
    expect: {status: partial}
  - rejects: items.default
    out: fixed.csv
    expect: {objects: 2}
  - edit: fixed.csv
    where: {key: A}
    set: {TEXT: short}
  - edit: fixed.csv
    where: {key: D}
    set: {TEXT: brief}
  - run: items.yaml
    corrections: fixed.csv
    expect: {status: completed}
  - delete: s4 ZITEMS
    where: {ID: B}
  - update: s4 ZITEMS
    where: {ID: C}
    set: {TEXT: edit}
  - reconcile: items.default
    expect: {reconciliation: {status: partial}}
  - release: items.default
    all: missing
    expect: {done: [B]}
  - accept: items.default
    all: different
    expect: {done: [C]}
  - run: wave.yaml
    expect: {status: completed, reconciliation: {status: partial}}
  - report: wave.default
    expect:
      green: false
      headline: completed, reconciliation partial (1 exception accepted)
      migrations:
        - green: true
          history: {includes: [{kind: correction, corrections: {count: 2}}, {kind: release}, {kind: accept}]}
        - green: false
          bridges: {includes: [{group: LAND1=DE, measure: count, unexplained: 2}]}
  - accept: rates.default
    all: control
    expect: {reconciliation: {status: match}}
  - report: wave.default
    expect:
      green: true
      reconciliation: {status: match}
