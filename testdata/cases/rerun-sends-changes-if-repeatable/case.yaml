about: A rerun sends a changed object again if the function is repeatable.
systems:
  ecc: {generate: 3}
steps:
  - run: examples/material.yaml
    expect:
      status: completed
      counts: {selected: 3, loaded: 3}
      reconciliation: {status: match}
  - update: ecc MAKT
    where: {MATNR: 000000000000100002, SPRAS: D}
    set: {MAKTX: Geändert}
  - run: examples/material.yaml
    expect:
      status: completed
      counts: {selected: 3, loaded: 1, skipped: 2}
      preview:
        delta:
          resent: {count: 1, examples: [000000000000100002]}
          changed: none
          gone: none
          not_in_target: none
      reconciliation: {status: match}
  - rows: s4 MAKT
    where: {MATNR: 000000000000100002, SPRAS: D}
    fields: [MAKTX]
    expect:
      values: [[Geändert]]
  - calls: s4 BAPI_TRANSACTION_COMMIT
    expect: {count: 4}
