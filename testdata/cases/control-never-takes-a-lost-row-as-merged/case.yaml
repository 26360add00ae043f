about: A control counts as merged only what the merge is known to remove, also in another slice and with a table of its own.
steps:
  - run: partner.yaml
    expect:
      preview: {warnings: {includes: [{contains: control own-table may not tie}]}}
      reconciliation:
        controls:
          - {status: mismatch, totals: [{source: 3, merged: 1, unexplained: 1, target: 1}]}
          - {status: mismatch, totals: [{source: 3, merged: none, unexplained: 2}], note: {contains: cannot be told from one that is lost}}
          - {status: match, totals: [{source: 2, merged: 1, target: 1}]}

  - insert: ecc ZPARTNERS
    values: [{ID: 0000000009, NAME: Another slice}]
  - run: partner.yaml
    with: &slice {source_filters: ["ID = '0000000009'"]}
    expect:
      reconciliation:
        controls: [{status: mismatch, totals: [{source: 3, merged: 1, unexplained: 1}]}, {status: mismatch}, {status: match}]

  # What the first plan has worked out does not cover a row that is new since.
  - insert: ecc ZTAXES
    values: [{ID: 0000000002, TAXTYPE: FR0, TAXNUM: FR40303265045}]
  - run: partner.yaml
    with: *slice
    expect:
      reconciliation:
        controls: [{status: mismatch, totals: [{source: 4, merged: none, unexplained: 3}], note: {contains: 1 survivor}}, {status: mismatch}, {status: match}]
