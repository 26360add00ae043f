about: A function that commits by itself answers before its update has run. The reconciliation waits for the update.
systems:
  ecc: {generate: 3}
steps:
  - run: customer.yaml
    expect:
      status: completed
      counts: {selected: 3, loaded: 3}
      reconciliation: {status: match}
