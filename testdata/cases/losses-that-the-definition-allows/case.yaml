about: The preview counts the values that a transform of the definition cuts or strips.
steps:
  - run: items.yaml
    expect:
      status: completed
      counts: {selected: 3, loaded: 3}
      preview:
        losses: [{field: NUMBER, count: 1}, {field: TEXT, count: 2}]
        samples:
          - fields: {includes: {row: "", source_field: NUMBER, source: 47-11, target_field: NUMBER, result: 004711}}
          - key: B
          - key: C
      reconciliation: {status: match}
