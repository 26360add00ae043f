about: Objects that share a key in the source or in the target are all rejected.
steps:
  - run: items.yaml
    dry_run: true
    with: {key_fields: [TEXT]}
    expect:
      status: previewed
      counts: {selected: 3, rejected: 2, pending: 1}
      causes: {y: duplicate_source_key}
  - run: items.yaml
    with: {field_mapping: [{source_field: ID, transform: uppercase}]}
    expect:
      status: partial
      counts: {selected: 3, loaded: 1, rejected: 2}
      causes: {A: duplicate_target_key, a: duplicate_target_key}
      reconciliation: {status: match}
  - rows: s4 ZITEMS
    fields: [ID]
    expect:
      values: [[B]]
