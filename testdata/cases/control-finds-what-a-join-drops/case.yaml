about: Rows that a join drops are unexplained, even where their amounts cancel. An acceptance of a group lapses when a value changes.
steps:
  - run: rates.yaml
    expect:
      status: completed
      counts: {selected: 2, loaded: 2}
      preview:
        warnings: [{contains: [control rates will not tie, row count 2, "0000000003"]}]
      reconciliation:
        status: partial
        controls:
          - unexplained: 2
            groups:
              - {group: LAND1=DE, measure: count, source: 4, unexplained: 2, target: 2}
              - {measure: AMOUNT, unexplained: 0.00, objects: {examples: [0000000003, 0000000004]}}
  # To accept what an object differs in does not accept what was left out.
  - update: s4 ZRATES
    where: {RATE_ID: 0000000001}
    set: {AMOUNT: 1000.00}
  - reconcile: rates.default
    expect: {reconciliation: {different: {count: 1}}}
  - accept: rates.default
    all: different
    expect:
      reconciliation:
        status: partial
        controls: [{groups: [{measure: count, unexplained: 2}, {accepted: 190.00, unexplained: 0.00, objects: {count: 2}}]}]
  - accept: rates.default
    keys: ["rates:count:LAND1=DE"]
    expect:
      reconciliation: {status: partial, controls: [{unexplained: 1}]}
  - accept: rates.default
    all: control
    expect:
      done: ["rates:AMOUNT:EUR:LAND1=DE"]
      reconciliation:
        status: match
        controls: [{status: match, totals: [{source: 4, accepted: 2, unexplained: 0, target: 2}, {source: 1000.00, accepted: 190.00, target: 810.00}]}]
  - update: ecc ZRATES
    where: {RATE_ID: 0000000003}
    set: {AMOUNT: 501.00}
  - run: rates.yaml
    expect:
      reconciliation:
        status: partial
        controls: [{groups: [{measure: AMOUNT, unexplained: 1.00}]}]
