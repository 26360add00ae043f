about: The bridge explains what is out of scope, rejected, corrected, pending and accepted. Groups pass through the value map.
steps:
  - run: rates.yaml
    expect:
      counts: {selected: 4, loaded: 3, rejected: 1}
      preview:
        controls: [{status: match, totals: [{source: 5, out_of_scope: 1, rejected: 1, target: 3}, {unit: EUR, rejected: 8.00}]}]
      reconciliation:
        status: match
        controls:
          - scope: LAND1 <> 'US'
            totals:
              - {measure: count, source: 5, out_of_scope: 1, rejected: 1, unexplained: 0, target: 3}
              - {measure: AMOUNT, source: 31.00, out_of_scope: 16.00, rejected: 8.00, unexplained: 0.00, target: 7.00}
  - rejects: rates.default
    out: fixed.csv
    expect: {objects: 1}
  - edit: fixed.csv
    where: {key: 0000000004}
    set: {LAND1: DE, AMOUNT: 8.50}
  - run: rates.yaml
    corrections: fixed.csv
    expect:
      status: completed
      preview:
        controls: [{status: match, totals: [{corrected: 0}, {corrected: 0.50, target: 15.50}]}]
      reconciliation:
        status: match
        controls: [{totals: [{rejected: 0, target: 4}, {source: 31.00, corrected: 0.50, unexplained: 0.00, target: 15.50}]}]
  - delete: s4 ZRATES
    where: {RATE_ID: 0000000001}
  - update: s4 ZRATES
    where: {RATE_ID: 0000000004}
    set: {AMOUNT: 6.50}
  - reconcile: rates.default
    expect:
      reconciliation:
        controls:
          - groups:
              - {group: LAND1=DE, measure: count, corrected: 1, unexplained: 1}
              - {group: LAND1=DE, corrected: 8.50, unexplained: 3.00, objects: {examples: [0000000001, 0000000004]}}
  - release: rates.default
    all: missing
    expect: {done: [0000000001]}
  - accept: rates.default
    all: different
    expect:
      reconciliation:
        controls:
          - status: match
            totals:
              - {pending: 1, target: 3}
              - {source: 31.00, out_of_scope: 16.00, pending: 1.00, corrected: 0.50, accepted: 2.00, unexplained: 0.00, target: 12.50}
