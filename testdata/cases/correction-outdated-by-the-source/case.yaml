about: A correction is not applied once the source has another value.
steps:
  - run: items.yaml
    dry_run: true
    expect:
      status: previewed
      causes: {A: too_long}
  - rejects: items.default
    out: fixed.csv
    expect: {objects: 1}
  - edit: fixed.csv
    where: {key: A}
    set: {TEXT: short}
  - update: ecc ZITEMS
    where: {ID: A}
    set: {TEXT: fixed}
  - run: items.yaml
    corrections: fixed.csv
    expect:
      status: completed
      counts: {selected: 2, loaded: 2}
      preview:
        corrections: {outdated: {examples: [A]}}
        warnings: {includes: {contains: not be applied}}
      reconciliation: {status: match}
  - rows: s4 ZITEMS
    fields: [TEXT]
    expect:
      values: [[fixed], [fine]]
