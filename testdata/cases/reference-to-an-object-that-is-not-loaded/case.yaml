about: An object that refers to one that is not loaded in this cycle is rejected, and the message names both.
systems:
  ecc: {generate: 2}
steps:
  - update: ecc KNA1
    where: {KUNNR: 0000100002}
    set: {LAND1: XX}
  - run: customer.yaml
    expect:
      status: partial
      counts: {selected: 2, loaded: 1, rejected: 1}
      reconciliation: {status: match}
  - run: items.yaml
    dry_run: true
    cycle: mock2
    expect:
      status: previewed
      counts: {selected: 3, rejected: 2, pending: 1}
  - run: items.yaml
    expect:
      status: partial
      counts: {selected: 3, loaded: 2, rejected: 1}
      rejects:
        - code: reference_not_loaded
          field: KUNNR
          count: 1
          examples: [{key: B, text: {contains: [KUNNR, refers to customer 0000100002, not loaded in this cycle]}}]
      reconciliation: {status: match}
  - rows: s4 BUT000
    fields: [PARTNER]
    expect:
      values: [[0001000000]]
  - rows: s4 ZITEMS
    fields: [KUNNR]
    expect:
      values: [[0001000000], [""]]
