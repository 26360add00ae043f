name: rates
source_system: ecc
source_table: ZRATES
target_system: s4
target_table: ZRATES
target_bapi: Z_LOAD_ZRATES
bapi_table_param: ROWS
source_filters: ["LAND1 <> 'US'"]
field_mapping:
  - {source_field: LAND1, transform: {type: lookup, config: {mapping: {DE: DE, DD: DE, FR: FR}, on_missing: reject}}}
controls:
  - name: rates
    source: {table: ZRATES}
    scope: LAND1 <> 'US'
    group_by: LAND1
    sums: {field: AMOUNT, currency: WAERS}
