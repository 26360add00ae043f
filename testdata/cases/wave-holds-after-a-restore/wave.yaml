kind: wave
migrations:
  - {file: customer.yaml}
  - {file: items.yaml, depends_on: [customer]}
