# Materials with their descriptions
name: materials
source_system: ecc
source_table: mara
source_filters: ["MTART = 'FERT'", "ERSDA >= '20200101'"]
target_system: s4
target_table: MARA
target_bapi: BAPI_MATERIAL_SAVEDATA
bapi_import_template:
  headdata: {basic_view: X}
bapi:
  repeatable: true
field_mapping:
  - {source_field: matnr, target_field: MATNR, bapi_field: HEADDATA-MATERIAL_LONG, transform: matn1}
  - source_field: MATKL
    target_field: MATKL
    bapi_field: CLIENTDATA-MATL_GROUP
    transform:
      type: lookup
      config:
        mapping: {010: NO, Zubehör: 020}
children:
  - name: texts
    source_table: MAKT
    join: {matnr: matnr}
    target_table: MAKT
    field_mapping:
      - {source_field: MAKTX, target_field: MAKTX, bapi_field: MATERIALDESCRIPTION-MATL_DESC}
batch_size: 50
timeouts:
  approval: 24h
