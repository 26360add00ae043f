about: A mistake about the target blocks the run, and the message names the place.
systems:
  ecc: {generate: 1}
steps:
  - validate: rates.yaml
    with: {target_table: ZNONE}
    expect:
      errors:
        target_readable: {contains: [s4, ZNONE]}
      validation: {blocking_failures: 1}
  - validate: rates.yaml
    with: {field_mapping: [{source_field: LAND1, target_field: NONE}]}
    expect:
      errors:
        target_fields_exist: {contains: [s4, ZRATES, NONE]}
      validation: {blocking_failures: 1}
  - validate: rates.yaml
    with: {field_mapping: [{source_field: RATE_ID, skip: true}]}
    expect:
      errors:
        target_key_covered: {contains: [s4, ZRATES, RATE_ID]}
      validation: {blocking_failures: 1}
  - validate: customer-without-key.yaml
    expect:
      errors:
        target_key_covered: {contains: [s4, BUT000, PARTNER, key_from]}
      validation: {blocking_failures: 1}
  - validate: customer.yaml
    with: {bapi: {legacy_reference: BU_SORT2}}
    expect:
      errors:
        target_fields_exist: {contains: [BUT000, BU_SORT2]}
      validation: {blocking_failures: 1}
  - validate: examples/material.yaml
    with: {children: [{name: descriptions, source_table: MAKT, join: {MATNR: MATNR}, target_table: MAKT,
      target_join: {NONE: MATNR}, field_mapping: [{source_field: SPRAS, bapi_field: MATERIALDESCRIPTION-LANGU, target_field: SPRAS}]}]}
    expect:
      errors:
        target_fields_exist: {contains: [s4, MAKT-NONE]}
      validation: {blocking_failures: 1}
  - validate: examples/material.yaml
    with: {children: [{name: descriptions, source_table: MAKT, join: {MATNR: MATNR}, target_table: ZNONE,
      field_mapping: [{source_field: SPRAS, bapi_field: MATERIALDESCRIPTION-LANGU, target_field: SPRAS}]}]}
    expect:
      errors:
        target_readable: {contains: [s4, ZNONE]}
      validation: {blocking_failures: 1}
