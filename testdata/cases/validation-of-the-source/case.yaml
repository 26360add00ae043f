about: A mistake about the source blocks the run, and the message names the place.
systems:
  ecc: {generate: 1}
steps:
  - validate: rates.yaml
    with: {source_system: old}
    expect:
      errors:
        source_readable: {contains: [SAPMIGRATE_OLD_URL]}
      validation: {blocking_failures: 1}
  - validate: rates.yaml
    with: {source_table: ZNONE}
    expect:
      errors:
        source_readable: {contains: [ecc, ZNONE]}
      validation: {blocking_failures: 1}
  - validate: rates.yaml
    with: {source_filters: ["LAND1 = 'GERMANY'"]}
    expect:
      errors:
        source_readable: {contains: [ecc, ZRATES, LAND1]}
      validation: {blocking_failures: 1}
  - validate: rates.yaml
    with: {key_fields: [NONE]}
    expect:
      errors:
        source_readable: {contains: [ZRATES, NONE]}
      validation: {blocking_failures: 1}
  - validate: rates.yaml
    with: {field_mapping: [{source_field: NONE, target_field: LAND1}]}
    expect:
      errors:
        source_fields_exist: {contains: [ecc, ZRATES, NONE]}
      validation: {blocking_failures: 1}
  - validate: examples/material.yaml
    with: {children: [{name: descriptions, source_table: MAKT, join: {NONE: MATNR}, target_table: MAKT,
      field_mapping: [{source_field: SPRAS, bapi_field: MATERIALDESCRIPTION-LANGU, target_field: SPRAS}]}]}
    expect:
      errors:
        source_readable: {contains: [descriptions, NONE]}
      validation: {blocking_failures: 1}
