about: A later dry run or declined run does not hide what is in the target, and ends the green only if it shows that the source has changed.
steps:
  - delete: ecc ZITEMS
    where: {ID: A}
  - run: items.yaml
    expect: {status: completed}
  - run: items.yaml
    dry_run: true
    expect: {status: previewed}
  - report: items.default
    expect:
      green: true
      status: completed
      counts: {selected: 1, loaded: 1}
  - update: ecc ZITEMS
    set: {TEXT: other}
  - start: items.yaml
    expect: {state: awaiting_approval}
  - reject: items.default
    expect: {status: declined}
  - report: items.default
    expect:
      green: false
      headline: {contains: [reconciliation match, out of date]}
      notices: [{contains: 1 object changed in the source}]
      history: {includes: [{kind: decline}]}
  - update: ecc ZITEMS
    set: {TEXT: fine}
  - insert: ecc ZITEMS
    values: [{ID: C, TEXT: new}]
  - run: items.yaml
    dry_run: true
    expect: {status: previewed}
  - report: items.default
    expect:
      green: false
      notices: [{contains: 1 object newly selected}]
  - run: items.yaml
    expect: {status: completed}
  - report: items.default
    expect: {green: true, notices: none}
