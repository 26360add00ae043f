about: A migration refuses another SAP system as its source, unless new_source is set. Overlapping numbers are then stale.
systems:
  ecc: {generate: 2}
steps:
  - run: customer.yaml
    expect: {counts: {selected: 2, loaded: 2}}
  - replace: ecc
    generate: 3
    system_id: EC2
  - update: ecc KNA1
    where: {KUNNR: 0000100002}
    set: {NAME1: Another customer}
  - run: customer.yaml
    expect:
      status: failed
      error: {contains: [EC2, --new-source]}
  - run: customer.yaml
    cycle: other
    dry_run: true
    expect: {status: previewed}
  - run: customer.yaml
    with: {new_source: true}
    expect:
      counts: {selected: 3, loaded: 1, skipped: 2}
      preview: {warnings: [{contains: [another source, EC2]}, {contains: [stale]}]}
      reconciliation: {status: partial, stale: {examples: [0000100002]}}
  - run: customer.yaml
    expect: {counts: {selected: 3, skipped: 3}}
  # Adopted objects count as loaded from the source of their plan.
  - lose: ledger
  - run: customer.yaml
    dry_run: true
    expect: {counts: {selected: 3, rejected: 3}}
  - adopt: customer.default
    keys: [0000100001]
    expect: {done: [0000100001]}
  - replace: ecc
    generate: 3
    system_id: EC3
  - run: customer.yaml
    expect:
      error: {contains: [EC2, EC3, --new-source]}
