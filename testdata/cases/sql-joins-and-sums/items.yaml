name: items
source_system: ecc
source_table: ZITEMS
target_system: s4
target_table: ZITEMS
target_bapi: Z_LOAD_ZITEMS
bapi_table_param: ROWS
sources:
  rates: {table: ZRATES, filters: ["RATE_ID < '0000000004'"]}
sql: SELECT ID, TOTAL + sum(AMOUNT) AS TOTAL FROM zitems JOIN rates ON LAND1 = ID GROUP BY ID, TOTAL;
