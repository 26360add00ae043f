name: customer
source_system: ecc
source_table: KNA1
target_system: s4
target_service: API_BUSINESS_PARTNER
target_table: A_BusinessPartner
service: {assigned_key: BusinessPartner, legacy_reference: BusinessPartnerIDByExtSystem}
other_keys: [{source_field: KUNNR, target_field: Customer}]
field_mapping:
  - {value: "2", target_field: BusinessPartnerCategory}
  - {source_field: KUNNR, target_field: BusinessPartnerIDByExtSystem}
  - {source_field: NAME1, target_field: OrganizationBPName1}
children:
  - name: address
    navigation: to_BusinessPartnerAddress
    field_mapping: [{source_field: LAND1, target_field: Country}]
  - name: role
    navigation: to_BusinessPartnerRole
    field_mapping: [{value: FLCU00, target_field: BusinessPartnerRole}]
