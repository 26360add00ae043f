name: suppliers
source_system: ecc
source_table: LFA1
target_system: s4
target_table: BUT000
target_bapi: BAPI_BUPA_CREATE_FROM_DATA
bapi:
  key_from: {PARTNER: BUSINESSPARTNER}
  legacy_reference: BPEXT
batch_size: 6
sessions: 2
field_mapping:
  - {value: "2", bapi_field: PARTNERCATEGORY, target_field: TYPE}
  - {value: "0001", bapi_field: PARTNERGROUP, target_field: BU_GROUP}
  - source_field: LIFNR
    bapi_field: CENTRALDATA-PARTNEREXTERNAL
    target_field: BPEXT
    transform: {type: custom_expression, config: {sql: "'LFA1-' || LIFNR"}}
  - {source_field: NAME1, bapi_field: CENTRALDATAORGANIZATION-NAME1, target_field: NAME_ORG1}
children:
  - name: address
    target_table: ADRC
    target_via: {table: BUT020, join: {PARTNER: PARTNER}}
    target_join: {ADDRNUMBER: ADDRNUMBER}
    field_mapping:
      - {source_field: ORT01, bapi_field: ADDRESSDATA-CITY, target_field: CITY1}
      - {source_field: PSTLZ, bapi_field: ADDRESSDATA-POSTL_COD1, target_field: POST_CODE1}
      - {source_field: LAND1, bapi_field: ADDRESSDATA-COUNTRY, target_field: COUNTRY}
timeouts: {approval: 876000h0m0s, heartbeat: 4s, commit: 4s, settle: 500ms}
