name: rates
source_system: ecc
source_table: ZRATES
target_system: s4
target_table: ZRATES
target_bapi: Z_LOAD_ZRATES
bapi_table_param: ROWS
sources: {units: {table: T006}}
sql: SELECT zrates.* FROM zrates JOIN units ON MSEHI = MEINS
controls:
  - {name: rates, source: {table: ZRATES}, group_by: LAND1, sums: {field: AMOUNT, currency: WAERS}}
