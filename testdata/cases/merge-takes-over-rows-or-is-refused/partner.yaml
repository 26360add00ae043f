name: partner
source_system: ecc
source_table: ZPARTNERS
target_system: s4
target_service: API_BUSINESS_PARTNER
target_table: A_BusinessPartner
service: {assigned_key: BusinessPartner, legacy_reference: BusinessPartnerIDByExtSystem, repeatable: true}
sessions: 1
field_mapping:
  - {value: "2", target_field: BusinessPartnerCategory}
  - {source_field: ID, target_field: BusinessPartnerIDByExtSystem, transform: {type: uppercase}} # keeps the zeros
  - {source_field: NAME, target_field: OrganizationBPName1}
children:
  - name: taxes
    source_table: ZTAXES
    join: {ID: ID}
    navigation: to_BusinessPartnerTax
    field_mapping:
      - {source_field: TAXTYPE, target_field: BPTaxType}
      - {source_field: TAXNUM, target_field: BPTaxNumber}
controls:
  - name: taxes
    source: {table: ZTAXES, sql: "SELECT ID, TAXTYPE AS BPTaxType FROM ztaxes"}
    target: {sql: "SELECT SOURCE_KEY, BPTaxType FROM A_BusinessPartnerTaxNumber"}
    group_by: BPTaxType
