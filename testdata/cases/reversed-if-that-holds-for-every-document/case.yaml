about: A wrong reversed_if that hides new documents stops the load, and nothing is posted twice.
systems:
  ecc: {generate: 2}
steps:
  - run: examples/accounting-document.yaml
    with: {reversed_if: "USNAM <> ''"}
    expect: {status: partial, error: {contains: [first commit]}}
  - run: examples/accounting-document.yaml
    with: {reversed_if: "USNAM <> ''"}
    expect: {error: {contains: [first commit]}, reconciliation: {status: mismatch}}
  - run: examples/accounting-document.yaml
    expect:
      status: completed
      counts: {selected: 2, skipped: 2}
      reconciliation: {status: match}
  - rows: s4 BKPF
    expect: {count: 2}
