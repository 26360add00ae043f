about: A document that is reversed in the target is missing, can be released and is posted again, even if it was loaded without reversed_if.
systems:
  ecc: {generate: 1}
steps:
  - validate: examples/accounting-document.yaml
    with: {reversed_if: "STBLG = ''"}
    expect:
      errors: {target_fields_exist: {contains: [a new document would count as reversed]}}
  - validate: examples/accounting-document.yaml
    with: {reversed_if: "STBLX <> ''"}
    expect:
      errors: {target_fields_exist: {contains: [reversed_if, STBLX]}}
  - run: examples/accounting-document.yaml
    with: {reversed_if: ""}
    expect: {status: completed, counts: {loaded: 1}}
  - update: s4 BKPF
    set: {STBLG: 0900000001}
  - insert: s4 BKPF
    values: [{BUKRS: 1000, BELNR: 0900000001, GJAHR: 2024, XBLNR: 0100000001/2024, STBLG: 0100000001}]
  - rows: s4 BKPF
    where: {BUKRS: 1000, XBLNR: 0100000001/2024}
    expect: {count: 2}
  - run: examples/accounting-document.yaml
    expect:
      counts: {skipped: 1}
      preview: {delta: {changed: none, not_in_target: {count: 1}}}
      reconciliation:
        status: mismatch
        missing: {count: 1}
        duplicated: none
        differences: [{found: it reversed or deleted}]
  - release: accounting-document.default
    all: missing
    expect: {done: {count: 1}}
  - run: examples/accounting-document.yaml
    expect:
      status: completed
      counts: {loaded: 1}
      reconciliation: {status: match}
  - rows: s4 BKPF
    where: {STBLG: ""}
    expect: {count: 1}
