kind: wave
migrations:
  - {file: items.yaml}
  - {file: rates.yaml, depends_on: [items]}
