name: bank
source_system: ecc
source_table: BNKA
target_system: s4
target_table: BNKA
target_bapi: BAPI_BANK_CREATE
field_mapping:
  - {source_field: BANKS, bapi_field: BANK_CTRY, target_field: BANKS}
  - {source_field: BANKL, bapi_field: BANK_KEY, target_field: BANKL}
  - {source_field: BANKA, bapi_field: BANK_ADDRESS-BANK_NAME, target_field: BANKA}
  - {source_field: STRAS, bapi_field: BANK_ADDRESS-STREET, target_field: STRAS}
  - {source_field: ORT01, bapi_field: BANK_ADDRESS-CITY, target_field: ORT01}
  - {source_field: SWIFT, bapi_field: BANK_ADDRESS-SWIFT_CODE, target_field: SWIFT}
  - {source_field: BNKLZ, bapi_field: BANK_ADDRESS-BANK_NO, target_field: BNKLZ}
