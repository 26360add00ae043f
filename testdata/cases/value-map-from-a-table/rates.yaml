name: rates
source_system: ecc
source_table: ZRATES
target_system: s4
target_table: ZRATES
target_bapi: Z_LOAD_ZRATES
bapi_table_param: ROWS
field_mapping:
  - source_field: LAND1
    transform: {type: lookup, config: {from: {system: s4, table: ZITEMS, key: OLD, value: NEW}, mapping: {US: MX}}}
