about: With nothing to compare, the result is a match only if nnothing was selected.
steps:
  - run: rates.yaml
    expect:
      status: completed
      counts: {selected: 0}
      reconciliation: {status: match, note: {contains: nothing was selected}}
  - insert: ecc ZRATES
    values:
      - {RATE_ID: 1}
  - insert: s4 ZRATES
    values:
      - {RATE_ID: 1}
  - run: rates.yaml
    expect:
      status: failed
      counts: {selected: 1, rejected: 1}
      reconciliation: {status: mismatch, note: {contains: nothing is loaded}}
