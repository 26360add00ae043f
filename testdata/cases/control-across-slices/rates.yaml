name: rates
source_system: ecc
source_table: ZRATES
target_system: s4
target_table: ZRATES
target_bapi: Z_LOAD_ZRATES
bapi_table_param: ROWS
controls:
  - {name: objects, source: {table: ZRATES}, sums: {field: AMOUNT, currency: WAERS}}
  - {name: balance, source: {table: ZRATES}, target: {table: ZRATES}, sums: {field: AMOUNT, currency: WAERS}}
