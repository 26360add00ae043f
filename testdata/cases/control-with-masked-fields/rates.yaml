name: rates
source_system: ecc
source_table: ZRATES
target_system: s4
target_table: ZRATES
target_bapi: Z_LOAD_ZRATES
bapi_table_param: ROWS
source_filters: ["RATE_ID = 1"]
mask: [LAND1, AMOUNT]
controls:
  - name: rates
    source: {table: ZRATES, sql: "SELECT RATE_ID, LAND1, WAERS, -AMOUNT AS NET FROM zrates"}
    target: {sql: "SELECT SOURCE_KEY, LAND1, WAERS, -AMOUNT AS NET FROM zrates"}
    group_by: LAND1
    sums: {field: NET, currency: WAERS}
