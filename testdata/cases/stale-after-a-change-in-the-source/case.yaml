about: A posting that changes in the source after its load is stale, until it is removed from the target, released and posted again.
systems:
  ecc: {generate: 3}
steps:
  - run: examples/accounting-document.yaml
    expect:
      counts: {selected: 3, loaded: 3}
      reconciliation: {status: match}
  - update: ecc BSEG
    where: {BUKRS: 1000, BELNR: 0100000001}
    set: {WRBTR: 9000.00, DMBTR: 9000.00}
  - run: examples/accounting-document.yaml
    expect:
      status: completed
      counts: {selected: 3, skipped: 3}
      reconciliation:
        status: partial
        matched: 2
        different: none
        stale: {count: 1, examples: [1000/0100000001/2024], source_changed: 1}
        differences: {includes: [{field: WRBTR, expected: 9000.00}]}
  - release: accounting-document.default
    all: stale
    expect:
      refused: {1000/0100000001/2024: {contains: the target still has it}}
  - delete: s4 BKPF
    where: {BUKRS: 1000}
  - delete: s4 BSEG
    where: {BUKRS: 1000}
  - release: accounting-document.default
    all: stale
    expect:
      done: [1000/0100000001/2024]
      counts: {selected: 3, skipped: 2, pending: 1}
  - run: examples/accounting-document.yaml
    expect:
      status: completed
      counts: {selected: 3, loaded: 1, skipped: 2}
      reconciliation: {status: match}
  - rows: s4 BSEG
    where: {BUKRS: 1000}
    fields: [WRBTR]
    expect:
      values: [[9000.00], [9000.00]]
