about: Objects refer to a customer by its own number, which is not the partner's, and that number is checked again when the load begins.
systems:
  ecc: {generate: 2}
steps:
  - run: customer.yaml
    expect: {counts: {selected: 2, loaded: 2}}
  - start: items.yaml
    expect: {counts: {selected: 3, pending: 3}}
  - update: s4 CVI_CUST_LINK
    where: {CUSTOMER: 0003000001}
    set: {CUSTOMER: 0003000009}
  - approve: items.default
    expect:
      error: {contains: [since the dry run, customer 0000100002, its Customer is now, Start a new run]}
      counts: {selected: 3, pending: 3}
  - rows: s4 ZITEMS
    expect: {count: 0}
  - run: items.yaml
    expect: {status: completed, reconciliation: {status: match}}
  - rows: s4 ZITEMS
    fields: [KUNNR]
    expect: {values: [[3000000], [3000009], [""]]}
