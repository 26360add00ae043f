about: An object is stale if a value that cannot be read back has changed, or if its source would now be rejected.
systems:
  ecc: {generate: 3}
steps:
  - run: customer.yaml
    expect:
      counts: {selected: 3, loaded: 3}
      reconciliation: {status: match}
  - update: ecc KNA1
    where: {KUNNR: 0000100001}
    set: {LAND1: US}
  - update: ecc KNA1
    where: {KUNNR: 0000100002}
    set: {NAME1: Not in the map}
  - run: customer.yaml
    expect:
      counts: {selected: 3, skipped: 3}
      reconciliation:
        status: partial
        stale: {examples: [0000100001, 0000100002]}
        differences: [{expected: {contains: no target_field}}, {found: {contains: would now be rejected}}]
