about: A control counts the objects of earlier slices and ignores other rows of the target. One with its own target table counts all rows.
steps:
  - run: rates.yaml
    with: {source_filters: ["LAND1 = 'DE'"]}
    expect:
      reconciliation:
        status: partial
        controls:
          - {name: objects, groups: {includes: [{measure: AMOUNT, unit: JPY, unexplained: 4500, objects: {examples: [0000000002]}}]}}
          - {name: balance, groups: {includes: [{measure: AMOUNT, unit: JPY, unexplained: 4500, objects: {examples: [0000000002]}}]}}
  - run: rates.yaml
    with: {source_filters: ["LAND1 = 'JP'"]}
    expect:
      counts: {selected: 1, loaded: 1}
      preview:
        controls: [{status: match, note: none}, {status: match, note: {contains: has its own table}}]
      reconciliation: {status: match}
  - insert: s4 ZRATES
    values: [{RATE_ID: 9, LAND1: DE, AMOUNT: 7.00, WAERS: EUR}]
  - reconcile: rates.default
    expect:
      reconciliation:
        status: partial
        controls:
          - {name: objects, status: match}
          - {name: balance, groups: [{measure: count, unexplained: -1}, {unit: EUR, unexplained: -7.00}]}
  - delete: s4 ZRATES
    where: {RATE_ID: 0000000001}
  - reconcile: rates.default
    expect:
      reconciliation:
        missing: none
        controls: [{groups: {includes: [{measure: count, objects: {examples: [0000000001]}}]}}, {status: mismatch}]
