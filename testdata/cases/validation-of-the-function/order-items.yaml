name: items
source_system: ecc
source_table: VBAP
target_system: s4
target_table: VBAP
target_bapi: BAPI_SALESORDER_CREATEFROMDAT2
bapi_table_param: ORDER_ITEMS_IN
