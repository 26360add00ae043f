about: A legacy reference that has only zeros is rejected.
steps:
  - run: items.yaml
    dry_run: true
    expect:
      status: previewed
      causes: {A: no_legacy_reference}
