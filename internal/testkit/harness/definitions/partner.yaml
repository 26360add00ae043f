# The smallest definition for a service that assigns the key, with a legacy reference and a child.
name: partner
source_system: ecc
source_table: KNA1
target_system: s4
target_service: API_BUSINESS_PARTNER
target_table: A_BusinessPartner
service:
  assigned_key: BusinessPartner
  legacy_reference: BusinessPartnerIDByExtSystem
field_mapping:
  - {value: "2", target_field: BusinessPartnerCategory}
  # With a converter of its own, the number keeps its zeros, as it does through a function.
  - {source_field: KUNNR, target_field: BusinessPartnerIDByExtSystem, transform: {type: uppercase}}
  - {source_field: NAME1, target_field: OrganizationBPName1}
children:
  - name: address
    navigation: to_BusinessPartnerAddress
    field_mapping:
      - {source_field: LAND1, target_field: Country}
      - {source_field: ORT01, target_field: CityName}
