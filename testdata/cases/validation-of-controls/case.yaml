about: Validation checks both sides of every control.
systems:
  ecc: {generate: 1}
steps:
  - validate: rates.yaml
    expect:
      errors:
        controls_valid:
          contains:
            - "control no-key: source: the rows have no column RATE_ID"
            - "control no-source-key: target: the rows have no column SOURCE_KEY"
            - "control no-currency: target: AMOUNT is an amount"
            - "control float: source: sql: column AMOUNT is a float"
            - "control scope: source: scope: "
            - "control other-table: target: the sql reads none of the tables"
            - "control text: target: DESCRIPTION is of type CHAR"
            - "control transform: group LAND1: unknown transform"
