about: Keys with blanks, slashes, quotes or leading zeros are found again.
steps:
  - run: items.yaml
    expect:
      status: completed
      counts: {selected: 9, loaded: 9}
      reconciliation: {status: match}
  - rows: s4 ZITEMS
    same_as: ecc
    expect: {count: 9}
  - run: items.yaml
    expect:
      status: completed
      counts: {selected: 9, skipped: 9}
      reconciliation: {status: match}
