name: customer
source_system: ecc
source_table: KNA1
target_system: s4
target_table: BUT000
target_bapi: Z_BUPA_CREATE_AND_COMMIT
bapi:
  commits_itself: true
  key_from: {PARTNER: BUSINESSPARTNER}
field_mapping:
  - {value: "2", bapi_field: PARTNERCATEGORY, target_field: TYPE}
  - {source_field: SORTL, bapi_field: CENTRALDATA-SEARCHTERM1, target_field: BU_SORT1}
  - {source_field: NAME1, bapi_field: CENTRALDATAORGANIZATION-NAME1, target_field: NAME_ORG1}
  - {source_field: LAND1, bapi_field: ADDRESSDATA-COUNTRY}
# The other updates must be saved in time on a busy machine too.
timeouts: {commit: 4s, settle: 1s}
controls:
  - {name: customers, source: {table: KNA1}}
