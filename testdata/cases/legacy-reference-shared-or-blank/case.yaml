about: An object whose legacy reference is shared or blank is rejected.
systems:
  ecc: {generate: 4}
steps:
  - update: ecc KNA1
    where: {KUNNR: 0000100002}
    set: {SORTL: C1}
  - update: ecc KNA1
    where: {SORTL: C3}
    set: {SORTL: ""}
  - run: customer.yaml
    dry_run: true
    expect:
      status: previewed
      causes:
        0000100001: duplicate_legacy_reference
        0000100002: duplicate_legacy_reference
        0000100003: no_legacy_reference
