# A customer's own table, in the table form: one call and one commit for a batch of rows.
# Fields are paired by name, then by data element; `sapmigrate map rates.yaml` shows how.
name: rates
source_system: ecc
source_table: ZRATES
# source_filters: ["LAND1 = 'DE'"]
reject_if:
  - sql: WAERS = '' AND AMOUNT <> 0
    message: the amount has no currency, so its decimal places cannot be known

target_system: s4
target_table: ZRATES
target_bapi: Z_LOAD_ZRATES
bapi_table_param: ROWS
unknown_values: reject

# Entries here override and extend the generated mapping.
field_mapping:
  - {source_field: MEINS, target_field: MEINS, transform: unit}

# Controls read the source again, without the selection above. If you load only a part, say so in the scope.
controls:
  - name: rates
    source: {table: ZRATES}
    # scope: LAND1 = 'DE'
    group_by: LAND1
    sums: {field: AMOUNT, currency: WAERS}
