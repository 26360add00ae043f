name: partner
source_system: ecc
source_table: ZPARTNERS
target_system: s4
target_service: API_BUSINESS_PARTNER
target_table: A_BusinessPartner
service: {assigned_key: BusinessPartner, legacy_reference: BusinessPartnerIDByExtSystem, repeatable: true}
other_keys: [{source_field: ALSO}]
timeouts: {commit: 1s, settle: 100ms}
field_mapping:
  - {value: "2", target_field: BusinessPartnerCategory}
  - {source_field: ID, target_field: BusinessPartnerIDByExtSystem}
  - {source_field: ID, target_field: OrganizationBPName1}
