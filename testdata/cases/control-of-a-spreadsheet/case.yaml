about: A control reads cells as the mapping does. A cell that is no number is counted, and the control says that its sum lacks it.
systems:
  files: {kind: folder}
steps:
  - run: rates.yaml
    expect:
      counts: {selected: 3, loaded: 2, rejected: 1}
      reconciliation:
        status: match
        controls:
          - note: {contains: In 1 row of the source}
            totals:
              - {measure: count, source: 3, rejected: 1, target: 2}
              - {unit: EUR, source: 1190.50, target: 1190.50}
              - {unit: JPY, source: 4500, target: 4500}
