about: >
  Sending a material again does not delete a plant. If that is its only change, the first commit changes nothing.
  The load must go on, and reconciliation must report the plant.
systems:
  ecc: {generate: 2}
steps:
  - insert: ecc MARC
    values:
      - {MATNR: "000000000000100001", WERKS: 4000}
      - {MATNR: "000000000000100001", WERKS: 5000}
  - run: material.yaml
    expect: {status: completed, reconciliation: {status: match}}
  - delete: ecc MARC
    where: {MATNR: "000000000000100001", WERKS: 5000}
  - update: ecc MARA
    where: {MATNR: "000000000000100002"}
    set: {GROES: larger}
  - run: material.yaml
    expect:
      status: completed
      counts: {selected: 2, loaded: 2}
      reconciliation: {status: partial, different: {examples: ["000000000000100001"]}}
  - delete: s4 MARC
    where: {MATNR: "000000000000100001", WERKS: 5000}
  - reconcile: material.default
    expect: {reconciliation: {status: match}}
