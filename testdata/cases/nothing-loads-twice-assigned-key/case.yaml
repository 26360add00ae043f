about: A new name, a new cycle or a lost ledger loads nothing twice.
systems:
  ecc: {generate: 2}
steps:
  - run: customer.yaml
    expect:
      status: completed
      counts: {selected: 2, loaded: 2}
      reconciliation: {status: match}
  - run: customer.yaml
    dry_run: true
    with: {name: renamed}
    expect:
      status: previewed
      counts: {selected: 2, rejected: 2}
      preview:
        rejects: [{code: already_in_target, count: 2}]
  - run: customer.yaml
    dry_run: true
    cycle: mock2
    expect:
      status: previewed
      counts: {selected: 2, rejected: 2}
      preview:
        rejects: [{code: already_in_target, count: 2}]
  - lose: ledger
  - run: customer.yaml
    dry_run: true
    expect:
      status: previewed
      counts: {selected: 2, rejected: 2}
      preview:
        rejects: [{code: already_in_target, count: 2}]
