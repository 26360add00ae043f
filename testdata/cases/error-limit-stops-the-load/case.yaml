about: A load stops by itself once SAP has refused more objects than error_limit allows.
systems:
  ecc: {generate: 200}
steps:
  - fault: s4 Z_LOAD_ZRATES
    from_call: 4
    message: {type: E, id: ZR, number: 001, text: Period is closed}
  - run: rates.yaml
    expect:
      status: partial
      counts: {selected: 200, loaded: 30, rejected: 20, pending: 150}
      error: {contains: error_limit}
      reconciliation: {status: match}
