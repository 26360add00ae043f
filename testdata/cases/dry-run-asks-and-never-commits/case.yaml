about: The dry run asks the target through its check function, and never posts or commits.
systems:
  ecc: {generate: 6}
steps:
  - update: ecc BKPF
    where: {BUKRS: 2000}
    set: {BUDAT: 20190101}
  - run: examples/accounting-document.yaml
    dry_run: true
    expect:
      status: previewed
      counts: {selected: 6, rejected: 1, pending: 5}
      preview:
        test_run: {tested: 6, note: {contains: [6 of 6, BAPI_ACC_DOCUMENT_CHECK]}}
        rejects: [{code: {matches: '^\w+ \d{3}$'}}]
        not_reconciled: {includes: CURRENCYAMOUNT-AMT_DOCCUR}
  - run: examples/accounting-document.yaml
    dry_run: true
    with: {bapi: {test_sample: 2}}
    expect:
      status: previewed
      preview: {test_run: {tested: 2}}
  - calls: s4 BAPI_ACC_DOCUMENT_CHECK
    expect: {count: 8}
  - run: customer.yaml
    dry_run: true
    expect:
      status: previewed
      preview: {test_run: {tested: 0, note: {contains: [BAPI_BUPA_CREATE_FROM_DATA, no test run]}}}
  - calls: s4 BAPI_ACC_DOCUMENT_POST
    expect: {count: 0}
  - calls: s4 BAPI_BUPA_CREATE_FROM_DATA
    expect: {count: 0}
  - calls: s4 BAPI_TRANSACTION_COMMIT
    expect: {count: 0}
