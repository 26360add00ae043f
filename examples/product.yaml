# Materials through SAP's OData API, with their descriptions, plants, sales views and tax classes. It needs no RFC.
# Use it in place of material, and before sales-order-api.
#
# Left out: valuation, storage locations, alternative units, and each field that is not named below.
# Unconfirmed against a real system: which properties your material types require, whether their number
# ranges take the old numbers, and whether the planning data may come in the same request as its plant.
name: product
source_system: ecc
source_table: MARA
source_filters: ["LVORM = ''"] # not flagged for deletion
sources:
  tstl: {table: TSTL}
reject_if:
  - sql: BSTME NOT IN ('', MEINS)
    message: the order unit needs a conversion, and alternative units are not sent

target_system: s4
target_service: API_PRODUCT_SRV
target_table: A_Product
service:
  # A rerun sends what has changed in the source.
  # It also changes a product with the same number that someone else created. The dry run counts those.
  repeatable: true
  # A service has no test run, so SAP's messages appear only during the load.
error_limit: {percent: 20, after: 100}

field_mapping:
  - {source_field: MATNR, target_field: Product}
  - {source_field: MTART, target_field: ProductType}
  - {source_field: MBRSH, target_field: IndustrySector}
  - {source_field: MATKL, target_field: ProductGroup}
  - {source_field: SPART, target_field: Division}
  - {source_field: BISMT, target_field: ProductOldID}
  - {source_field: GROES, target_field: SizeOrDimensionText, transform: uppercase} # the service stores it in upper case
  - {source_field: XCHPF, target_field: IsBatchManagementRequired}
  - {source_field: MSTAE, target_field: CrossPlantStatus}
  - {source_field: MSTDE, target_field: CrossPlantStatusValidityDate}
  # A service takes a unit as people see it: PC, and not ST. The target must know it by the same English name.
  - source_field: MEINS
    target_field: BaseUnit
    transform: &unit {type: lookup, config: {from: {system: ecc, table: T006A, key: MSEHI, value: MSEH3, filters: ["SPRAS = 'E'"]}}}
  - {source_field: NTGEW, target_field: NetWeight}
  - {source_field: BRGEW, target_field: GrossWeight}
  - {source_field: GEWEI, target_field: WeightUnit, transform: *unit}
  - {source_field: VOLUM, target_field: MaterialVolume}
  - {source_field: VOLEH, target_field: VolumeUnit, transform: *unit}

children:
  - name: descriptions
    source_table: MAKT
    join: {MATNR: MATNR}
    navigation: to_Description
    exclusive: true # a row that the source does not have counts as a difference
    field_mapping:
      - source_field: SPRAS
        target_field: Language
        transform: {type: lookup, config: {from: {system: ecc, table: T002, key: SPRAS, value: LAISO}}}
      - {source_field: MAKTX, target_field: ProductDescription}

  - name: plants
    source_table: MARC
    source_filters: ["LVORM = ''"]
    join: {MATNR: MATNR}
    navigation: to_Plant
    field_mapping:
      - {source_field: WERKS, target_field: Plant}
      - {source_field: EKGRP, target_field: PurchasingGroup}
      - {source_field: PRCTR, target_field: ProfitCenter}
      - {source_field: MTVFP, target_field: AvailabilityCheckType}
      - {source_field: MMSTA, target_field: ProfileCode} # the status in the plant, in spite of its name

  # The same rows of MARC. The service keeps their planning data in an entity of its own.
  - name: planning
    sql: SELECT MATNR, WERKS, DISMM, DISPO, DISLS, BESKZ, PLIFZ, EISBE, MINBE, BSTMI FROM marc
    join: {MATNR: MATNR}
    navigation: to_Plant/to_ProductSupplyPlanning
    field_mapping:
      - {source_field: WERKS, target_field: Plant}
      - {source_field: DISMM, target_field: MRPType}
      - {source_field: DISPO, target_field: MRPResponsible}
      - {source_field: DISLS, target_field: LotSizingProcedure}
      - {source_field: BESKZ, target_field: ProcurementType}
      - {source_field: PLIFZ, target_field: PlannedDeliveryDurationInDays}
      - {source_field: EISBE, target_field: SafetyStockQuantity}
      - {source_field: MINBE, target_field: ReorderThresholdQuantity}
      - {source_field: BSTMI, target_field: MinimumLotSizeQuantity}

  # An order is refused for a product that has no sales view.
  - name: sales
    source_table: MVKE
    source_filters: ["LVORM = ''"]
    sql: |
      SELECT MATNR, VKORG, VTWEG, MTPOS, DWERK, KTGRM, KONDM, SKTOF, AUMNG, LFMNG, VMSTA, VMSTD, VRKME, MEINS
      FROM mvke JOIN mara USING (MATNR)
    join: {MATNR: MATNR}
    reject_if:
      - sql: VRKME NOT IN ('', MEINS)
        message: the sales unit needs a conversion, and alternative units are not sent
    navigation: to_SalesDelivery
    field_mapping:
      - {source_field: VKORG, target_field: ProductSalesOrg}
      - {source_field: VTWEG, target_field: ProductDistributionChnl}
      - {source_field: MTPOS, target_field: ItemCategoryGroup}
      - {source_field: DWERK, target_field: SupplyingPlant}
      - {source_field: KTGRM, target_field: AccountDetnProductGroup}
      - {source_field: KONDM, target_field: PriceSpecificationProductGroup}
      - {source_field: SKTOF, target_field: CashDiscountIsDeductible}
      - {source_field: AUMNG, target_field: MinimumOrderQuantity}
      - {source_field: LFMNG, target_field: DeliveryNoteProcMinDelivQty}
      - {source_field: VMSTA, target_field: ProductSalesStatus}
      - {source_field: VMSTD, target_field: ProductSalesStatusValidityDate}

  # TSTL says which tax category each field of MLAN stands for in a country.
  - name: tax-classes
    source_table: MLAN
    source_filters: ["TAXM1 <> ''"]
    sql: SELECT MATNR, ALAND, TATYP, LFDNR, TAXM1 FROM mlan LEFT JOIN tstl ON TALND = ALAND
    join: {MATNR: MATNR}
    reject_if:
      - sql: LFDNR <> '1'
        message: the country has several tax categories, and only the first is sent. Select TAXM2 and the following fields for the others in the SQL
    navigation: to_ProductSalesTax
    exclusive: true
    field_mapping:
      - {source_field: ALAND, target_field: Country}
      - {source_field: TATYP, target_field: TaxCategory}
      - {source_field: TAXM1, target_field: TaxClassification}

# Controls read the source again, without the selection above. If you load only a part, say so in the scope.
controls:
  - name: products
    source: {table: MARA}
    scope: LVORM = ''
    target:
      sql: SELECT SOURCE_KEY, ProductType AS MTART FROM A_Product
    group_by: MTART
  - name: plants
    source:
      table: MARC
      sources: {mara: {table: MARA}}
      sql: SELECT MATNR, WERKS, EISBE, MEINS AS BaseUnit, marc.LVORM, mara.LVORM AS MATERIAL_LVORM FROM marc LEFT JOIN mara USING (MATNR)
    scope: LVORM = '' AND MATERIAL_LVORM = ''
    target:
      sql: |
        SELECT SOURCE_KEY, Plant AS WERKS, SafetyStockQuantity AS EISBE, A_Product.BaseUnit
        FROM A_ProductSupplyPlanning JOIN A_Product USING (SOURCE_KEY)
    group_by: WERKS
    sums: {field: EISBE, unit: BaseUnit} # the safety stock
  - name: sales-views
    source:
      table: MVKE
      sources: {mara: {table: MARA}}
      sql: SELECT MATNR, VKORG, VTWEG, mvke.LVORM, mara.LVORM AS MATERIAL_LVORM FROM mvke LEFT JOIN mara USING (MATNR)
    scope: LVORM = '' AND MATERIAL_LVORM = ''
    target:
      sql: SELECT SOURCE_KEY, ProductSalesOrg AS VKORG, ProductDistributionChnl AS VTWEG FROM A_ProductSalesDelivery
    group_by: [VKORG, VTWEG]
