name: rates
source_system: ecc
source_table: ZRATES
source_filters: ["RATE_ID BETWEEN '0000000001' AND '0000000006'"]
target_system: s4
target_table: ZRATES
target_bapi: Z_LOAD_ZRATES
bapi_table_param: ROWS
field_mapping:
  - {source_field: MEINS, target_field: MEINS, transform: unit}
timeouts: {approval: 876000h0m0s, heartbeat: 4s, commit: 4s, settle: 500ms}
