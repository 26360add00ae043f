name: customer
source_system: ecc
source_table: KNA1
target_system: s4
target_table: BUT000
target_bapi: BAPI_BUPA_CREATE_FROM_DATA
bapi:
    key_from: {PARTNER: BUSINESSPARTNER}
    legacy_reference: BU_SORT2
field_mapping:
    - {value: "2", bapi_field: PARTNERCATEGORY, target_field: TYPE}
    - {source_field: KUNNR, bapi_field: CENTRALDATA-PARTNEREXTERNAL, target_field: BPEXT}
    - {source_field: SORTL, bapi_field: CENTRALDATA-SEARCHTERM1, target_field: BU_SORT1}
    - {source_field: NAME1, bapi_field: CENTRALDATAORGANIZATION-NAME1, target_field: NAME_ORG1}
    - {source_field: LAND1, bapi_field: ADDRESSDATA-COUNTRY}
