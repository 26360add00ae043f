about: An amount may be copied to a longer amount field.
steps:
  - run: items.yaml
    dry_run: true
    expect:
      status: previewed
      causes: none
