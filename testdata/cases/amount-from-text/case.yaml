about: A text that is copied to an amount field is rejected if its currency does not have two decimals.
steps:
  - run: items.yaml
    dry_run: true
    expect:
      status: previewed
      causes: {HUF: currency_decimals}
