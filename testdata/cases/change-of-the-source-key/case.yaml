about: While objects are loaded, a change to how their key is made is refused. Other edits, slices and orphans are not.
systems:
  ecc: {generate: 4}
steps:
  - run: customer.yaml
    with:
      sql: SELECT 'C' || KUNNR AS KUNNR, SORTL, NAME1, LAND1 FROM KNA1
      source_filters: ["KUNNR <= '0000100002'"]
    expect: {counts: {selected: 2, loaded: 2}}
  - run: customer.yaml
    with:
      sql: SELECT KUNNR, SORTL, NAME1, LAND1 FROM KNA1
      source_filters: ["KUNNR <= '0000100002'"]
    expect:
      status: failed
      error: {contains: [how the source key is made, C0000100001, release, --cycle]}
  - rows: s4 BUT000
    expect: {count: 2}
  # The key is made as before, in other words. One object is gone, and one is new.
  - run: customer.yaml
    dry_run: true
    with:
      sql: |
        WITH named AS (SELECT 'C'||k.kunnr AS id, k.* FROM KNA1 k)
        SELECT id AS KUNNR, NAME1, SORTL, LAND1 FROM (SELECT * FROM named) n WHERE id <> 'C0000100001'
        UNION ALL SELECT 'X' || KUNNR, NAME1, SORTL, LAND1 FROM KNA1 WHERE false
      source_filters: ["KUNNR <= '0000100003'"]
    expect: {status: previewed, counts: {selected: 2, skipped: 1, pending: 1}}
  # The way out: once the target no longer has the objects, nothing can be there twice.
  - delete: s4 BUT000
  - run: customer.yaml
    expect:
      counts: {selected: 4, loaded: 4}
      reconciliation: {orphaned: {count: 2}}
  - release: customer.default
    all: orphaned
    expect: {done: [C0000100001, C0000100002], reconciliation: {status: match}}
