kind: wave
migrations: [{file: rates.yaml}]
controls:
  - name: zero
    target: {system: s4, table: ZRATES}
    sums: {field: AMOUNT, currency: WAERS}
  - name: countries
    source: {system: ecc, table: ZRATES}
    target: {system: s4, table: ZRATES, filters: ["LAND1 <> 'US'"]}
    group_by: LAND1
