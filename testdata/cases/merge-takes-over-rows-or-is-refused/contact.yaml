# Each of these partners has the new number of another as its search term.
name: contact
source_system: ecc
source_table: ZPARTNERS
sql: SELECT ID, 'K' || ID AS CONTACT FROM zpartners
target_system: s4
target_service: API_BUSINESS_PARTNER
target_table: A_BusinessPartner
service: {assigned_key: BusinessPartner, legacy_reference: BusinessPartnerIDByExtSystem}
sessions: 1
field_mapping:
  - {value: "2", target_field: BusinessPartnerCategory}
  - {value: Contact, target_field: OrganizationBPName1}
  - {source_field: CONTACT, target_field: BusinessPartnerIDByExtSystem}
  - {source_field: ID, target_field: SearchTerm1, transform: {type: xref, config: {migration: partner}}}
