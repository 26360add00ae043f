about: The test run of a batch rejects only the bad row. A row that is locked is not rejected.
systems:
  ecc: {generate: 6}
steps:
  - fault: s4 Z_LOAD_ZCHECK
    when: {ROWS-RATE_ID: 0000000002}
    message: {type: E, id: ZZ, number: 001}
  - fault: s4 Z_LOAD_ZCHECK
    when: {ROWS-RATE_ID: 0000000005}
    message: {type: E, id: MC, number: 601}
  - run: rates.yaml
    dry_run: true
    expect:
      status: previewed
      causes: {0000000002: ZZ 001}
      preview:
        test_run: {tested: 5, note: {contains: [5 of 6, Z_LOAD_ZCHECK, 1 could not be checked, lock]}}
