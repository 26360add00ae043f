name: items
source_system: ecc
source_table: ZITEMS
target_system: s4
target_table: ZITEMS
target_bapi: Z_LOAD_ZITEMS
bapi_table_param: ROWS
field_mapping:
  - {source_field: SECRET, skip: true}
  - {source_field: BETTER, target_field: OTHER}
  - {value: "010", target_field: FIXED}
  - {source_field: OLD, transform: uppercase}
