about: A mistake in a transform blocks the run, and the message names the field.
systems:
  ecc: {generate: 1}
steps:
  - validate: rates.yaml
    with: {field_mapping: [{source_field: LAND1, transform: shout}]}
    expect:
      errors:
        transforms_valid: {contains: [LAND1, shout]}
      validation: {blocking_failures: 1}
  - validate: rates.yaml
    with: {field_mapping: [{source_field: LAND1, transform: truncate}]}
    expect:
      errors:
        transforms_valid: {contains: [LAND1, max_length]}
      validation: {blocking_failures: 1}
  - validate: rates.yaml
    with: {field_mapping: [{source_field: LAND1, transform: {type: custom_expression, config: {sql: upper(NONE)}}}]}
    expect:
      errors:
        transforms_valid: {contains: [NONE]}
      validation: {blocking_failures: 1}
  - validate: rates.yaml
    with: {field_mapping: [{source_field: AMOUNT, transform: {type: currency_amount, config: {currency_field: NONE}}}]}
    expect:
      errors:
        transforms_valid: {contains: [AMOUNT, NONE]}
      validation: {blocking_failures: 1}
  - validate: rates.yaml
    with: {field_mapping: [{source_field: LAND1, transform: {type: lookup, config: {from: {system: s4, table: T005, key: LAND1, value: NONE}}}}]}
    expect:
      errors:
        transforms_valid: {contains: [s4, T005, NONE]}
      validation: {blocking_failures: 1}
