about: A mistake about the function blocks the run, and the message names the place.
systems:
  ecc: {generate: 1}
steps:
  - validate: rates.yaml
    with: {target_bapi: Z_NONE}
    expect:
      errors:
        bapi_interface: {contains: [s4, Z_NONE]}
      validation: {blocking_failures: 1}
  - validate: rates.yaml
    with: {bapi_table_param: LINES}
    expect:
      errors:
        bapi_interface: {contains: [s4, Z_LOAD_ZRATES, LINES]}
      validation: {blocking_failures: 2}
  - validate: rates.yaml
    with: {field_mapping: [{source_field: LAND1, target_field: LAND1, bapi_field: ROWS-NONE}]}
    expect:
      errors:
        bapi_interface: {contains: [s4, ROWS, NONE]}
      validation: {blocking_failures: 1}
  - run: order-items.yaml
    expect:
      status: blocked
      errors:
        bapi_interface: {contains: [one document per call, sapmigrate init]}
  - run: rates.yaml
    with: {bapi_table_param: LINES}
    expect:
      status: blocked
      preview: none
