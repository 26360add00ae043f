about: A second edit of the same reject replaces the first one.
steps:
  - run: items.yaml
    dry_run: true
    expect:
      status: previewed
      causes: {A: too_long}
  - rejects: items.default
    out: first.csv
    expect: {objects: 1}
  - edit: first.csv
    where: {key: A}
    set: {TEXT: too long}
  - rejects: items.default
    out: second.csv
    expect: {objects: 1}
  - edit: second.csv
    where: {key: A}
    set: {TEXT: short}
  - run: items.yaml
    corrections: first.csv
    expect:
      status: partial
      counts: {selected: 2, loaded: 1, rejected: 1}
      reconciliation: {status: match}
  - run: items.yaml
    corrections: second.csv
    expect:
      status: completed
      counts: {selected: 2, loaded: 1, skipped: 1}
      reconciliation: {status: match}
  - rows: s4 ZITEMS
    fields: [TEXT]
    expect:
      values: [[short], [fine]]
  - run: items.yaml
    dry_run: true
    expect:
      status: previewed
      preview: {delta: none, warnings: none}
  - run: items.yaml
    dry_run: true
    corrections: first.csv
    expect:
      status: previewed
      preview: {delta: none, warnings: none}
