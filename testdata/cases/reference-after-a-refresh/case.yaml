about: After a refresh, SAP gives the same numbers to other partners. An object that refers to such a number is rejected.
systems:
  ecc: {generate: 2}
steps:
  - run: customer.yaml
    cycle: mock1
    expect: {counts: {selected: 2, loaded: 2}}
  - replace: s4
    data: s4
  - run: customer.yaml
    cycle: mock2
    with: {source_filters: ["KUNNR = '0000100002'"]}
    expect: {counts: {selected: 1, loaded: 1}}
  - run: items.yaml
    cycle: mock1
    expect:
      status: partial
      counts: {selected: 3, loaded: 1, rejected: 2}
      rejects:
        - code: reference_lost
          field: KUNNR
          examples:
            - {key: A, text: {contains: [refers to customer 0000100001, BUT000 0001000000, has another legacy reference, release]}}
            - {key: B, text: {contains: [refers to customer 0000100002, BUT000 0001000001, no longer has]}}
  - rows: s4 ZITEMS
    fields: [KUNNR]
    expect: {values: [[""]]}
