name: prices
source_system: ecc
source_table: ZPRICE
target_system: cap
target_service: /odata/v4/shop
target_table: Prices
service: {repeatable: true}
field_mapping:
  - {source_field: LIST, target_field: List}
  - {source_field: PRODUCT, target_field: Product}
  - {source_field: DATAB, target_field: ValidFrom}
  - {source_field: AMOUNT, target_field: Amount}
children:
  - name: scales
    source_table: ZSCALE
    join: {LIST: LIST, PRODUCT: PRODUCT, DATAB: DATAB}
    navigation: Scales
    field_mapping:
      - {source_field: MINIMUM, target_field: Minimum}
      - {source_field: DISCOUNT, target_field: Discount}
