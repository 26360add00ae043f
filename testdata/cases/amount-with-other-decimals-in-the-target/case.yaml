about: If a currency has other decimals in the target, a plain copy is rejected, and currency_amount keeps the real amount.
steps:
  - delete: s4 TCURX
    where: {CURRKEY: HUF}
  - run: items.yaml
    dry_run: true
    expect:
      status: previewed
      causes: {HUF: currency_decimals}
  - run: items.yaml
    with:
      field_mapping: [{source_field: AMOUNT, transform: {type: currency_amount, config: {currency_field: WAERS}}}]
    expect:
      status: completed
      counts: {selected: 2, loaded: 2}
      reconciliation: {status: match}
  - rows: s4 ZITEMS
    fields: [AMOUNT]
    expect:
      values: [[45.00], [4500.00]]
