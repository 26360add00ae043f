name: rates
source_system: ecc
source_table: ZRATES
target_system: s4
target_table: ZRATES
target_bapi: Z_LOAD_ZRATES
bapi_table_param: ROWS
