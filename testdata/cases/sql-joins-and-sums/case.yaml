about: SQL joins and sums exactly, and the preview counts the rows that it leaves out.
steps:
  - run: items.yaml
    expect:
      status: completed
      counts: {selected: 2, loaded: 2}
      preview:
        tables:
          - {table: ZITEMS, read: 3, left_out: 1}
          - {table: ZRATES, read: 3, left_out: none}
      reconciliation: {status: match}
  - rows: s4 ZITEMS
    fields: [ID, TOTAL]
    expect:
      values: [[DE, 0.30], [US, 123456789012345678.89]]
