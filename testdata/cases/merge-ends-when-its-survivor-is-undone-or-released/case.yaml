about: A duplicate counts as merged only while its survivor is loaded. A later run may then load both.
systems:
  ecc: {generate: 7}
steps:
  - run: &postings examples/accounting-document.yaml
    with: &merging
      merge: {mapping: {1000/0100000001/2024: 1000/0100000002/2024}, prefer_survivor: lines, drop_amounts: true}
    expect: {counts: {selected: 7, loaded: 6, merged: 1}, rejects: none, reconciliation: {status: match}}
  - undo: *postings
    keys: [1000/0100000002/2024]
    expect: {status: completed, counts: {loaded: 1}}
  - reconcile: accounting-document.default
    expect:
      counts: {loaded: 5, pending: 2, merged: none}
      reconciliation: {status: partial, controls: [{totals: {includes: [{measure: count, merged: none}]}}]}
  - run: *postings
    with: *merging
    expect: {counts: {loaded: 1, skipped: 5, merged: 1}, reconciliation: {status: match}}

  - {delete: s4 BKPF, where: {BUKRS: 1000}}
  - release: accounting-document.default
    keys: [1000/0100000002/2024]
    expect: {counts: {skipped: 5, pending: 2, merged: none}}
  - run: *postings
    expect: {counts: {loaded: 2, skipped: 5, merged: none}, reconciliation: {status: match}}
