about: Validation refuses a legacy reference that is not sent. One that is sent to a wrong field loads nothing twice, and can be repaired.
systems:
  ecc: {generate: 10}
steps:
  - update: ecc BKPF
    set: {BKTXT: ""}
  - validate: examples/accounting-document.yaml
    with:
      field_mapping:
        - {source_field: BUKRS, bapi_field: DOCUMENTHEADER-COMP_CODE, target_field: BUKRS}
        - {source_field: BELNR, target_field: XBLNR, transform: {type: custom_expression, config: {sql: "BELNR || '/' || GJAHR"}}}
        - {source_field: BLART, bapi_field: DOCUMENTHEADER-DOC_TYPE, target_field: BLART}
        - {source_field: BLDAT, bapi_field: DOCUMENTHEADER-DOC_DATE, target_field: BLDAT}
        - {source_field: BUDAT, bapi_field: DOCUMENTHEADER-PSTNG_DATE, target_field: BUDAT}
        - {source_field: WAERS, target_field: WAERS}
        - {source_field: HWAER, target_field: HWAER}
    expect:
      errors: {legacy_reference: {contains: ["field_mapping[1]", BKPF-XBLNR, is not sent]}}
  - run: examples/accounting-document.yaml
    with:
      field_mapping:
        - {source_field: BUKRS, bapi_field: DOCUMENTHEADER-COMP_CODE, target_field: BUKRS}
        - {source_field: BELNR, bapi_field: DOCUMENTHEADER-HEADER_TXT, target_field: XBLNR, transform: {type: custom_expression, config: {sql: "BELNR || '/' || GJAHR"}}}
        - {source_field: BLART, bapi_field: DOCUMENTHEADER-DOC_TYPE, target_field: BLART}
        - {source_field: BLDAT, bapi_field: DOCUMENTHEADER-DOC_DATE, target_field: BLDAT}
        - {source_field: BUDAT, bapi_field: DOCUMENTHEADER-PSTNG_DATE, target_field: BUDAT}
        - {source_field: WAERS, target_field: WAERS}
        - {source_field: HWAER, target_field: HWAER}
    expect: {status: failed, error: {contains: [first commit]}}
  - rows: s4 BKPF
    expect: {count: 1}
  - run: examples/accounting-document.yaml
    with:
      field_mapping:
        - {source_field: BUKRS, bapi_field: DOCUMENTHEADER-COMP_CODE, target_field: BUKRS}
        - {source_field: BELNR, bapi_field: DOCUMENTHEADER-HEADER_TXT, target_field: XBLNR, transform: {type: custom_expression, config: {sql: "BELNR || '/' || GJAHR"}}}
        - {source_field: BLART, bapi_field: DOCUMENTHEADER-DOC_TYPE, target_field: BLART}
        - {source_field: BLDAT, bapi_field: DOCUMENTHEADER-DOC_DATE, target_field: BLDAT}
        - {source_field: BUDAT, bapi_field: DOCUMENTHEADER-PSTNG_DATE, target_field: BUDAT}
        - {source_field: WAERS, target_field: WAERS}
        - {source_field: HWAER, target_field: HWAER}
    expect: {status: failed, error: {contains: [first commit]}}
  - rows: s4 BKPF
    expect: {count: 2}
  - run: examples/accounting-document.yaml
    expect: {status: partial, counts: {selected: 10, loaded: 8, in_doubt: 2}}
  - rows: s4 BKPF
    expect: {count: 10}
  - update: s4 BKPF
    where: {BUKRS: 1000, BKTXT: 0100000001/2024}
    set: {XBLNR: 0100000001/2024, BKTXT: ""}
  - decide: accounting-document.default
    key: 1000/0100000001/2024
    loaded: true
    expect: {loaded: true}
  - update: s4 BKPF
    where: {BUKRS: 1000, BKTXT: 0100000002/2024}
    set: {XBLNR: 0100000002/2024, BKTXT: ""}
  - decide: accounting-document.default
    key: 1000/0100000002/2024
    loaded: true
    expect: {loaded: true}
  - run: examples/accounting-document.yaml
    expect:
      status: completed
      counts: {selected: 10, skipped: 10}
      reconciliation: {status: match, matched: 10}
  - rows: s4 BKPF
    expect: {count: 10}
