kind: wave
name: open-wave
migrations:
  - {file: first.yaml}
  - {file: second.yaml, depends_on: [first]}
