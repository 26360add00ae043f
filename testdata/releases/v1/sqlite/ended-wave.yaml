kind: wave
name: ended-wave
migrations:
  - {file: rates.yaml}
  - {file: more-rates.yaml, depends_on: [rates]}
