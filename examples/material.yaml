# Materials, with their descriptions and plants. Load these first: orders refer to them.
#
# An entry sends source_field to bapi_field, and reconciliation then expects it in
# target_field. The X structures are filled from the BAPI's metadata.
name: material
source_system: ecc
source_table: MARA
source_filters: ["LVORM = ''"] # not flagged for deletion
reject_if:
  - sql: MSTAE <> ''
    message: the material status is not sent, so a blocked material could be used. Map it to CLIENTDATA-PUR_STATUS, and remove this rule

target_system: s4
target_table: MARA
target_bapi: BAPI_MATERIAL_SAVEDATA
bapi:
  # The BAPI creates or changes, so a rerun sends what has changed in the source.
  # It also changes a material with the same number that someone else created. The dry run counts those.
  repeatable: true
  # It has no test run, so SAP's messages appear only during the load.
bapi_import_template:
  HEADDATA-BASIC_VIEW: X
error_limit: {percent: 20, after: 100}

field_mapping:
  # MATERIAL holds 18 characters and MATERIAL_LONG 40. Numeric numbers stay padded to 18 in S/4HANA.
  - {source_field: MATNR, bapi_field: HEADDATA-MATERIAL_LONG, target_field: MATNR, transform: matn1}
  - {source_field: MTART, bapi_field: HEADDATA-MATL_TYPE, target_field: MTART}
  - {source_field: MBRSH, bapi_field: HEADDATA-IND_SECTOR, target_field: MBRSH}
  - {source_field: MATKL, bapi_field: CLIENTDATA-MATL_GROUP, target_field: MATKL}
  - {source_field: SPART, bapi_field: CLIENTDATA-DIVISION, target_field: SPART}
  - {source_field: GROES, bapi_field: CLIENTDATA-SIZE_DIM, target_field: GROES}
  - {source_field: NTGEW, bapi_field: CLIENTDATA-NET_WEIGHT, target_field: NTGEW}
  # `unit` keeps a code that both systems have, and finds any other by its ISO code.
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

  - name: plants
    source_table: MARC
    source_filters: ["LVORM = ''"]
    join: {MATNR: MATNR}
    reject_if:
      - sql: MMSTA <> ''
        message: the plant's material status is not sent, so a blocked material could be used there
    target_table: MARC
    call_per_row: true # the BAPI takes one plant per call; a material's calls share one commit
    field_mapping:
      - {value: X, bapi_field: HEADDATA-PURCHASE_VIEW}
      # Only a plant that has an MRP type gets the MRP view, which requires one.
      - bapi_field: HEADDATA-MRP_VIEW
        transform: {type: custom_expression, config: {sql: "CASE WHEN DISMM <> '' THEN 'X' END"}}
      - {source_field: WERKS, bapi_field: PLANTDATA-PLANT, target_field: WERKS}
      - {source_field: EKGRP, bapi_field: PLANTDATA-PUR_GROUP, target_field: EKGRP}
      - {source_field: DISMM, bapi_field: PLANTDATA-MRP_TYPE, target_field: DISMM}
      - {source_field: DISPO, bapi_field: PLANTDATA-MRP_CTRLER, target_field: DISPO}
      - {source_field: DISLS, bapi_field: PLANTDATA-LOTSIZEKEY, target_field: DISLS}
      - {source_field: BESKZ, bapi_field: PLANTDATA-PROC_TYPE, target_field: BESKZ}
      - {source_field: PLIFZ, bapi_field: PLANTDATA-PLND_DELRY, target_field: PLIFZ}
      - {source_field: EISBE, bapi_field: PLANTDATA-SAFETY_STK, target_field: EISBE}

# Controls read the source again, without the selection above. If you load only a part, say so in the scope.
controls:
  - name: materials
    source: {table: MARA}
    scope: LVORM = ''
    group_by: MTART
  - name: plants
    source:
      table: MARC
      sources: {mara: {table: MARA}}
      sql: SELECT MATNR, WERKS, EISBE, MEINS, marc.LVORM, mara.LVORM AS MATERIAL_LVORM FROM marc LEFT JOIN mara USING (MATNR)
    scope: LVORM = '' AND MATERIAL_LVORM = ''
    target:
      sql: SELECT SOURCE_KEY, WERKS, EISBE, MEINS FROM marc JOIN mara USING (SOURCE_KEY)
    group_by: WERKS
    sums: {field: EISBE, unit: MEINS} # the safety stock
