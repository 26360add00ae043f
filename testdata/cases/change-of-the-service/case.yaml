about: While objects are loaded, a run that would reach the target through another service or through a function is refused.
systems:
  ecc: {generate: 2}
steps:
  - run: partner.yaml
    expect: {counts: {selected: 2, loaded: 2}}
  - run: partner.yaml
    with: {target_service: /sap/opu/odata4/sap/zbusiness_partner/srvd_a2x/sap/zbusiness_partner/0001}
    expect:
      error: {contains: [has loaded objects through API_BUSINESS_PARTNER, Restore the definition]}
  - run: by-function.yaml
    expect:
      error: {contains: [has loaded objects through API_BUSINESS_PARTNER, BAPI_BUPA_CREATE_FROM_DATA]}
  - run: by-function.yaml
    cycle: second
    expect:
      causes: {0000100001: already_in_target, 0000100002: already_in_target}
  - rows: s4 BUT000
    expect: {count: 2}
