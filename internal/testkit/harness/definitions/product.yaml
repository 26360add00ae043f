# The smallest definition for a service that keeps the source's key.
name: product
source_system: ecc
source_table: MARA
target_system: s4
target_service: API_PRODUCT_SRV
target_table: A_Product
field_mapping:
  - {source_field: MATNR, target_field: Product}
  - {value: FERT, target_field: ProductType}
  - {value: M, target_field: IndustrySector}
  - {value: KG, target_field: BaseUnit}
children:
  - name: description
    navigation: to_Description
    field_mapping:
      - {value: EN, target_field: Language}
      - {value: A part, target_field: ProductDescription}
