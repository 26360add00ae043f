kind: wave
migrations: [{file: rates.yaml}]
controls:
  - {name: zero, target: {system: s4, table: ZRATES}, sums: NOTHING}
