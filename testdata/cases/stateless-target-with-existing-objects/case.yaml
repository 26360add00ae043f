about: >
  A stateless target is noticed even if the objects exist already. The first material is equal in both systems, so its
  commit proves nothing.
systems:
  ecc: {generate: 2}
  s4: {generate: 2, stateless: true}
steps:
  - update: ecc MARA
    where: {MATNR: 000000000000100002}
    set: {GROES: changed}
  - run: examples/material.yaml
    expect:
      status: partial
      counts: {selected: 2, loaded: 1, pending: 1}
      preview: {existing: 2}
      error: {contains: [stateless, GROES]}
