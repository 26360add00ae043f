about: Values that a spreadsheet has rewritten are loaded if they are clear, and rejected if the definition must decide.
systems:
  export: {kind: folder}
steps:
  - run: items.yaml
    expect:
      status: partial
      counts: {selected: 4, loaded: 1, rejected: 3}
      causes: {2: ambiguous_cell, 3: currency_decimals, 4: ambiguous_cell}
      reconciliation: {status: match}
  # Another program has saved the file. The first row is still the same object.
  - replace: export
    kind: folder
    data: export-saved-again
  - run: items.yaml
    with: {spreadsheet: {date_order: mdy, amounts: external}}
    expect:
      status: completed
      counts: {selected: 3, loaded: 2, skipped: 1}
      reconciliation: {status: match}
  - rows: s4 ZITEMS
    fields: [ID, KUNNR, DAY, NET, WAERS]
    expect:
      values:
        - [1, 0000004711, 20160527, -1234.50, EUR]
        - [2, 0000004711, 20240102, 5.00, EUR]
        - [3, AB12, 00000000, 45.00, JPY]
