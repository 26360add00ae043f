name: rates
source_system: ecc
source_table: ZRATES
target_system: s4
target_table: ZRATES
target_bapi: Z_LOAD_ZRATES
bapi_table_param: ROWS
controls:
  - {name: no-key, source: {table: ZRATES, sql: SELECT LAND1 FROM zrates}}
  - {name: no-source-key, source: {table: ZRATES}, target: {sql: SELECT LAND1 FROM zrates}}
  - {name: no-currency, source: {table: ZRATES}, sums: AMOUNT}
  - {name: float, source: {table: ZRATES, sql: "SELECT RATE_ID, AMOUNT / 2 AS AMOUNT FROM zrates"}}
  - {name: scope, source: {table: ZRATES}, scope: NOTHING_LIKE_IT = 1}
  - {name: other-table, source: {table: ZRATES}, target: {sql: SELECT BUKRS FROM t001}}
  - {name: text, source: {table: ZRATES}, sums: DESCRIPTION}
  - {name: transform, source: {table: ZRATES}, group_by: {field: LAND1, transform: nothing}}
