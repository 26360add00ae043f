name: rates
source_system: files
source_table: RATES
key_fields: [RATE_ID]
spreadsheet: {decimal_mark: comma, amounts: external}
target_system: s4
target_table: ZRATES
target_bapi: Z_LOAD_ZRATES
bapi_table_param: ROWS
controls:
  - {name: rates, source: {table: RATES}, group_by: RATE_ID, sums: {field: AMOUNT, currency: WAERS}}
