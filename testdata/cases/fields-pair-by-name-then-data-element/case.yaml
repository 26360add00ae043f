about: Fields are paired by name and then by data element, unless the definition pairs them differently.
steps:
  - validate: items.yaml
    expect:
      mapping:
        parts:
          - fields:
              includes:
                - {source_field: OLD, source_type: CHAR 10, target_field: NEW, bapi_field: ROWS-NEW, target_type: CHAR 10, matched_by: data_element, type_conflict: false}
  - run: items-mapped.yaml
    expect:
      status: completed
      counts: {selected: 1, loaded: 1}
      mapping:
        parts:
          - fields:
              - {source_field: MANDT, target_field: MANDT, matched_by: name}
              - {source_field: ID, target_field: ID, matched_by: name}
              - {source_field: SAME, target_field: SAME, matched_by: name}
              - {source_field: OLD, target_field: NEW, matched_by: definition}
              - {source_field: BETTER, target_field: OTHER, matched_by: definition}
              - {source_field: "", target_field: FIXED, matched_by: definition}
            unmapped_source: [FROM1, FROM2, SECRET, OTHER]
            unmapped_target: [TO, SECRET]
            coverage_percent: 55
      reconciliation: {status: match}
  - rows: s4 ZITEMS
    fields: [SAME, NEW, TO, SECRET, OTHER, FIXED]
    expect:
      values: [[same, OLD, "", "", better, 010]]
