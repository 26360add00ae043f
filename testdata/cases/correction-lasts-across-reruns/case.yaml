about: A correction counts only once its plan is approved, and from then on it holds for every rerun.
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
  - run: items.yaml
    dry_run: true
    corrections: fixed.csv
    expect:
      status: previewed
      preview:
        corrections:
          applied: 1
          earlier: 0
          outdated: none
          examples: [{key: A, part: "", row: "", field: TEXT, from: far too long, to: short}]
  - run: items.yaml
    expect:
      status: partial
      counts: {selected: 2, loaded: 1, rejected: 1}
      reconciliation: {status: match}
  - run: items.yaml
    corrections: fixed.csv
    expect:
      status: completed
      counts: {selected: 2, loaded: 1, skipped: 1}
      reconciliation: {status: match}
  - rows: s4 ZITEMS
    fields: [TEXT]
    expect:
      values: [[short], [fine]]
  - run: items.yaml
    expect:
      status: completed
      counts: {selected: 2, skipped: 2}
      preview:
        corrections: {applied: 1, earlier: 1, examples: none, outdated: none}
        delta: none
      reconciliation: {status: match}
  - run: items.yaml
    corrections: fixed.csv
    expect:
      status: completed
      counts: {selected: 2, skipped: 2}
      preview:
        corrections: {applied: 1, earlier: 1, examples: none, outdated: none}
        delta: none
      reconciliation: {status: match}
