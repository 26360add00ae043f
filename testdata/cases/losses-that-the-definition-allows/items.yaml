name: items
source_system: ecc
source_table: ZITEMS
target_system: s4
target_table: ZITEMS
target_bapi: Z_LOAD_ZITEMS
bapi_table_param: ROWS
field_mapping:
  - {source_field: TEXT, transform: {type: truncate, config: {max_length: 5}}}
  - {source_field: NUMBER, transform: {type: numc_pad, config: {target_length: 6}}}
