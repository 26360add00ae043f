name: material
source_system: ecc
source_table: MARA
target_system: s4
target_table: MARA
target_bapi: BAPI_MATERIAL_SAVEDATA
bapi: {repeatable: true}
bapi_import_template: {HEADDATA-BASIC_VIEW: X}
field_mapping:
  - {source_field: MATNR, bapi_field: HEADDATA-MATERIAL_LONG, target_field: MATNR}
  - {source_field: GROES, bapi_field: CLIENTDATA-SIZE_DIM, target_field: GROES}
  - {value: FERT, bapi_field: HEADDATA-MATL_TYPE}
  - {value: M, bapi_field: HEADDATA-IND_SECTOR}
  - {value: ST, bapi_field: CLIENTDATA-BASE_UOM}
  - {value: E, bapi_field: MATERIALDESCRIPTION-LANGU}
  - {value: A part, bapi_field: MATERIALDESCRIPTION-MATL_DESC}
children:
  - name: plants
    source_table: MARC
    join: {MATNR: MATNR}
    target_table: MARC
    exclusive: true
    call_per_row: true
    field_mapping:
      - {value: X, bapi_field: HEADDATA-PURCHASE_VIEW}
      - {source_field: WERKS, bapi_field: PLANTDATA-PLANT, target_field: WERKS}
