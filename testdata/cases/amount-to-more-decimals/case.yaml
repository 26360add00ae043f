about: An amount that is copied to an amount field with more decimals is rejected, because its point would move.
steps:
  - run: items.yaml
    dry_run: true
    expect:
      status: previewed
      causes: {EUR: currency_decimals, HUF: currency_decimals}
