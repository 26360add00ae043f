name: banks
source_system: ecc
source_table: BNKA
target_system: s4
target_table: BNKA
target_bapi: BAPI_BANK_CREATE
sessions: 1
field_mapping:
  - {source_field: BANKS, bapi_field: BANK_CTRY, target_field: BANKS}
  - {source_field: BANKL, bapi_field: BANK_KEY, target_field: BANKL}
  - {source_field: BANKA, bapi_field: BANK_ADDRESS-BANK_NAME, target_field: BANKA}
  - {source_field: ORT01, bapi_field: BANK_ADDRESS-CITY, target_field: ORT01}
timeouts: {approval: 876000h0m0s, heartbeat: 4s, commit: 4s, settle: 500ms}
