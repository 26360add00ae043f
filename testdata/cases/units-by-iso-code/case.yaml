about: A unit that the target does not have is found by its ISO code, or rejected.
steps:
  - run: examples/rates.yaml
    expect:
      status: partial
      counts: {selected: 5, loaded: 4, rejected: 1}
      causes: {0000000004: not_in_map}
      reconciliation: {status: match}
  - rows: s4 ZRATES
    fields: [MEINS]
    expect:
      values: [[CAR], [STD], [H], [""]]
