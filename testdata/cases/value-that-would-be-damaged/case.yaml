about: A value that does not fit its target field rejects its object. Nothing is cut or rounded.
steps:
  - run: items.yaml
    expect:
      status: partial
      counts: {selected: 8, loaded: 2, rejected: 6}
      # Only cutting a text is a question for the definition.
      suggestions:
        - {target_field: MANDT, needs_decision: false}
        - {target_field: TEXT, transform: {type: truncate}, needs_decision: true, overridden: false}
        - {target_field: NUMBER, needs_decision: false}
        - {target_field: DAY, needs_decision: false}
      causes:
        LONG: too_long
        LETTERS: would_lose_characters
        DIGITS: too_long
        NO DAY: not_a_date
        PRECISE: too_many_decimals
        LARGE: too_large
      reconciliation: {status: match}
  - rows: s4 ZITEMS
    fields: [TEXT, NUMBER, DAY, WEIGHT]
    expect:
      values:
        - ["", 000000, 00000000, 0.00]
        - [钢钢钢钢钢钢钢钢钢钢钢钢钢钢钢钢钢钢钢钢, 004711, 20240315, -1.50]
