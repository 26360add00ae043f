name: partner
source_system: ecc
source_table: ZPARTNERS
merge: {mapping: {2: 1}}
target_system: s4
target_service: API_BUSINESS_PARTNER
target_table: A_BusinessPartner
service: {assigned_key: BusinessPartner, legacy_reference: BusinessPartnerIDByExtSystem}
field_mapping:
  - {value: "2", target_field: BusinessPartnerCategory}
  - {source_field: ID, target_field: BusinessPartnerIDByExtSystem}
  - {source_field: NAME, target_field: OrganizationBPName1}
children:
  - name: taxes
    source_table: ZTAXES
    source_filters: ["TAXTYPE <> 'US2'"] # loses a row of the duplicate
    join: {ID: ID}
    navigation: to_BusinessPartnerTax
    field_mapping: [{source_field: TAXTYPE, target_field: BPTaxType}, {source_field: TAXNUM, target_field: BPTaxNumber}]
controls:
  - name: planned
    source: {table: ZTAXES}
    target: {sql: SELECT SOURCE_KEY FROM A_BusinessPartnerTaxNumber}
  - name: own-table
    source: {table: ZTAXES}
    target: {table: DFKKBPTAXNUM}
  - name: roots
    source: {table: ZPARTNERS}
    target: {table: BUT000}
