name: material
source_system: ecc
source_table: MARA
source_filters: ["LVORM = ''"] # not flagged for deletion

target_system: s4
target_table: MARA
target_bapi: BAPI_MATERIAL_SAVEDATA
bapi:
  repeatable: true
bapi_import_template:
  HEADDATA-BASIC_VIEW: X
error_limit: {percent: 20, after: 100}

field_mapping:
  - {source_field: MATNR, bapi_field: HEADDATA-MATERIAL_LONG, target_field: MATNR, transform: matn1}
  - {source_field: MTART, bapi_field: HEADDATA-MATL_TYPE, target_field: MTART}
  - {source_field: MBRSH, bapi_field: HEADDATA-IND_SECTOR, target_field: MBRSH}
  - {source_field: MATKL, bapi_field: CLIENTDATA-MATL_GROUP, target_field: MATKL}
  - {source_field: SPART, bapi_field: CLIENTDATA-DIVISION, target_field: SPART}
  # Without a target_field, GROES is not read back.
  - {source_field: GROES, bapi_field: CLIENTDATA-SIZE_DIM}
  - {source_field: NTGEW, bapi_field: CLIENTDATA-NET_WEIGHT, target_field: NTGEW}
  - {source_field: MEINS, bapi_field: CLIENTDATA-BASE_UOM, target_field: MEINS, transform: unit}
  - {source_field: GEWEI, bapi_field: CLIENTDATA-UNIT_OF_WT, target_field: GEWEI, transform: unit}

children:
  - name: descriptions
    source_table: MAKT
    join: {MATNR: MATNR}
    target_table: MAKT
    field_mapping:
      - {source_field: SPRAS, bapi_field: MATERIALDESCRIPTION-LANGU, target_field: SPRAS}
      - {source_field: MAKTX, bapi_field: MATERIALDESCRIPTION-MATL_DESC, target_field: MAKTX}
timeouts: {commit: 1s, settle: 100ms}
