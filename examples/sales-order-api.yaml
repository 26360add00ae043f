# The open part of sales orders through SAP's OData API, with items, schedule lines, partners, prices and blocks. It needs no RFC.
# Use it in place of sales-order. Load product, business-partner and partner-functions first, in the same cycle.
#
# An item is open if it is not rejected, not completely delivered and not completed.
# Its quantity is the ordered quantity minus the delivered quantity.
#
# Unconfirmed against a real system: whether your release takes schedule lines in the request that creates the order,
# whether it keeps their numbers, and whether a price that is sent replaces the one that SAP determines or is added to it.
name: sales-order-api
source_system: ecc
source_table: VBAK
source_filters: ["VBTYP = 'C'"] # orders, not quotations or returns
sources:
  open_status: {table: VBUP, filters: ["GBSTA <> 'C'", "LFSTA <> 'C'"]}
  deliveries: {table: VBFA, filters: ["VBTYP_N = 'J'"]}
  vbkd: {table: VBKD, filters: ["POSNR = '000000'"]}
  item_partners: {table: VBPA, filters: ["KUNNR <> ''", "POSNR <> '000000'"]}
sql: |
  SELECT vbak.VBELN, AUART, VKORG, VTWEG, SPART, KUNNR, AUDAT, VDATU, WAERK, LIFSK, FAKSK, KNUMV,
         BSTKD, vbkd.BSTDK, INCO1, INCO2, ZTERM
  FROM vbak LEFT JOIN vbkd USING (VBELN)
  WHERE vbak.VBELN IN (SELECT VBELN FROM vbap JOIN open_status USING (VBELN, POSNR) WHERE ABGRU = '')

target_system: s4
target_service: API_SALES_ORDER_SRV
target_table: A_SalesOrder
service:
  assigned_key: SalesOrder # S/4HANA assigns the number
  legacy_reference: AccountingDocExternalReference # holds the old number, so that the order can be found in the target
  # A service has no test run, so SAP's messages appear only during the load.
error_limit: {percent: 20, after: 100}

field_mapping:
  # The expression keeps the leading zeros, as sales-order does. So neither definition loads an order that the other has loaded.
  - {source_field: VBELN, target_field: AccountingDocExternalReference, transform: {type: custom_expression, config: {sql: VBELN}}}
  # A service takes a code as people see it: OR, and not TA. A type without an English name keeps its code.
  - source_field: AUART
    target_field: SalesOrderType
    transform:
      type: lookup
      config: {from: {system: ecc, table: TAUUM, key: AUART, value: AUART_SPR, filters: ["SPRAS = 'E'"]}, on_missing: keep}
  - {source_field: VKORG, target_field: SalesOrganization}
  - {source_field: VTWEG, target_field: DistributionChannel}
  - {source_field: SPART, target_field: OrganizationDivision}
  # `xref` gives the key that another migration has loaded, and rejects the order if there is none.
  - source_field: KUNNR
    target_field: SoldToParty
    transform: &customer
      - {type: custom_expression, config: {sql: "'C' || KUNNR"}}
      - {type: xref, config: {migration: business-partner}}
  - {source_field: AUDAT, target_field: SalesOrderDate}
  - {source_field: VDATU, target_field: RequestedDeliveryDate}
  - {source_field: WAERK, target_field: TransactionCurrency}
  - {source_field: LIFSK, target_field: DeliveryBlockReason}
  - {source_field: FAKSK, target_field: HeaderBillingBlockReason}
  - {source_field: BSTKD, target_field: PurchaseOrderByCustomer}
  - {source_field: BSTDK, target_field: CustomerPurchaseOrderDate}
  - {source_field: INCO1, target_field: IncotermsClassification}
  - {source_field: INCO2, target_field: IncotermsTransferLocation}
  - {source_field: ZTERM, target_field: CustomerPaymentTerms}

children:
  - name: items
    source_table: VBAP
    # VBFA counts in the base unit. Convert here if your items are sold in another unit.
    sql: |
      WITH delivered AS (
        SELECT VBELV AS VBELN, POSNV AS POSNR, sum(CASE PLMIN WHEN '-' THEN -RFMNG ELSE RFMNG END) AS DELIVERED
        FROM deliveries GROUP BY ALL)
      SELECT VBELN, POSNR, MATNR, WERKS, ARKTX, VRKME, MEINS, PSTYV, UEPOS, CHARG,
             coalesce(DELIVERED, 0) AS DELIVERED, KWMENG - coalesce(DELIVERED, 0) AS KWMENG
      FROM vbap JOIN open_status USING (VBELN, POSNR) LEFT JOIN delivered USING (VBELN, POSNR)
      WHERE ABGRU = ''
    join: {VBELN: VBELN}
    reject_if:
      - sql: PSTYV NOT IN ('TAN', '')
        message: the item category is not sent, so a special item, such as free goods, would become a standard item and be billed
      - sql: UEPOS <> '000000'
        message: the link to the main item is not sent, so this sub-item would become an item of its own
      - sql: CHARG <> ''
        message: the batch is not sent, so another batch could be delivered
      - sql: VRKME <> MEINS AND DELIVERED <> 0
        message: the delivered quantity is in the base unit, so the open quantity would be wrong. Convert it in the SQL
    navigation: to_Item
    exclusive: true # an item that was not sent counts as a difference
    field_mapping:
      - {source_field: POSNR, target_field: SalesOrderItem}
      - {source_field: MATNR, target_field: Material, transform: {type: xref, config: {migration: product}}}
      - {source_field: WERKS, target_field: ProductionPlant} # the delivering plant, in spite of its name
      - {source_field: ARKTX, target_field: SalesOrderItemText}
      - {value: "", target_field: SalesDocumentRjcnReason} # the item must still be open
      - {source_field: KWMENG, target_field: RequestedQuantity}
      - source_field: VRKME
        target_field: RequestedQuantityUnit
        transform: &unit {type: lookup, config: {from: {system: ecc, table: T006A, key: MSEHI, value: MSEH3, filters: ["SPRAS = 'E'"]}}}

  - name: schedule
    source_table: VBEP
    # Deliveries use up the earliest lines first. A child's SQL can read the children above it.
    sql: |
      WITH remaining AS (
        SELECT VBELN, POSNR, ETENR, EDATU, LIFSP,
               least(WMENG, sum(WMENG) OVER (PARTITION BY VBELN, POSNR ORDER BY EDATU, ETENR) - DELIVERED) AS REMAINING
        FROM vbep JOIN items USING (VBELN, POSNR))
      SELECT VBELN, POSNR, ETENR, EDATU, LIFSP, REMAINING AS WMENG FROM remaining WHERE REMAINING > 0
    join: {VBELN: VBELN}
    navigation: to_Item/to_ScheduleLine
    field_mapping:
      - {source_field: POSNR, target_field: ../SalesOrderItem} # says which item the line belongs to
      - {source_field: ETENR, target_field: ScheduleLine}
      - {source_field: EDATU, target_field: RequestedDeliveryDate}
      - {source_field: WMENG, target_field: ScheduleLineOrderQuantity}
      - {source_field: LIFSP, target_field: DelivBlockReasonForSchedLine}

  - name: partners
    source_table: VBPA
    source_filters: ["KUNNR <> ''", "POSNR = '000000'"] # customers; contact persons and employees are not migrated
    join: {VBELN: VBELN}
    navigation: to_Partner
    field_mapping:
      - source_field: PARVW
        target_field: PartnerFunction
        transform: &function
          type: lookup
          config: {from: {system: ecc, table: TPAUM, key: PARVW, value: PABEZ, filters: ["SPRAS = 'E'"]}, on_missing: keep}
      - {source_field: KUNNR, target_field: Customer, transform: *customer}

  - name: item-partners
    sql: SELECT VBELN, POSNR, PARVW, KUNNR FROM item_partners SEMI JOIN items USING (VBELN, POSNR)
    join: {VBELN: VBELN}
    navigation: to_Item/to_Partner
    field_mapping:
      - {source_field: POSNR, target_field: ../SalesOrderItem}
      - {source_field: PARVW, target_field: PartnerFunction, transform: *function}
      - {source_field: KUNNR, target_field: Customer, transform: *customer}

  - name: prices
    source_table: KONV
    # Active conditions, without the taxes and statistical values, which S/4HANA determines again.
    # A percentage has no currency, so its order is rejected.
    source_filters: ["KINAK = ''", "KOAID <> 'D'", "KSTAT = ''"]
    sql: |
      SELECT konv.KNUMV, KPOSN, STUNR, ZAEHK, KSCHL, KBETR, WAERS, KPEIN, KMEIN
      FROM konv JOIN root USING (KNUMV)
      WHERE KPOSN = '000000' OR EXISTS (FROM items WHERE items.VBELN = root.VBELN AND items.POSNR = konv.KPOSN)
    join: {KNUMV: KNUMV}
    reject_if:
      - sql: KPOSN = '000000'
        message: a condition of the header, such as freight, is for the whole order, and it is not clear how much of it is still open
    navigation: to_Item/to_PricingElement
    match_on: [../SalesOrderItem, ConditionType]
    field_mapping:
      - {source_field: KPOSN, target_field: ../SalesOrderItem}
      - {source_field: KSCHL, target_field: ConditionType}
      # Tables store 4500 JPY as 45.00, and services take 4500.
      - {source_field: KBETR, target_field: ConditionRateValue, transform: {type: currency_amount, config: {currency_field: WAERS}}}
      - {source_field: WAERS, target_field: ConditionCurrency}
      # The expression confirms that this number is a quantity.
      - {source_field: KPEIN, target_field: ConditionQuantity, transform: {type: custom_expression, config: {sql: KPEIN}}}
      - {source_field: KMEIN, target_field: ConditionQuantityUnit, transform: *unit}
      # These are only read, for the control.
      - {value: "", target_field: ConditionInactiveReason, derived: true}
      - {value: "", target_field: ConditionClass, derived: true}
      - {value: "", target_field: ConditionIsForStatistics, derived: true}

# Controls read the source again, without the selection above. If you load only a part, say so in the scope.
controls:
  # It begins with the items, so an item without a status row is unexplained.
  - name: open-items
    source:
      table: VBAP
      sources:
        vbak: {table: VBAK}
        vbup: {table: VBUP}
        vbfa: {table: VBFA, filters: ["VBTYP_N = 'J'"]}
      sql: |
        SELECT VBELN, VBTYP, ABGRU, vbup.GBSTA, vbup.LFSTA, VKORG, WERKS, MATNR AS Material, VRKME AS RequestedQuantityUnit,
               KWMENG - (SELECT coalesce(sum(if(PLMIN = '-', -RFMNG, RFMNG)), 0) FROM vbfa WHERE VBELV = vbap.VBELN AND POSNV = vbap.POSNR) AS OPEN_QUANTITY
        FROM vbap LEFT JOIN vbak USING (VBELN) LEFT JOIN vbup USING (VBELN, POSNR)
    scope: VBTYP = 'C' AND ABGRU = '' AND GBSTA <> 'C' AND LFSTA <> 'C'
    target:
      sql: |
        SELECT SOURCE_KEY, SalesOrganization AS VKORG, ProductionPlant AS WERKS, Material, RequestedQuantityUnit, RequestedQuantity AS OPEN_QUANTITY
        FROM A_SalesOrderItem JOIN A_SalesOrder USING (SOURCE_KEY)
    group_by: [VKORG, WERKS, Material]
    sums: {field: OPEN_QUANTITY, unit: RequestedQuantityUnit}
  # A condition that only the target has changes what the customer pays. Taxes and statistical values are left to S/4HANA.
  - name: conditions
    source:
      table: KONV
      filters: ["KINAK = ''"]
      sources: {vbak: {table: VBAK}, vbap: {table: VBAP}, vbup: {table: VBUP}}
      sql: |
        SELECT VBELN, VBTYP, ABGRU, vbup.GBSTA, vbup.LFSTA, KSCHL, KOAID, KSTAT
        FROM konv JOIN vbak USING (KNUMV) JOIN vbap USING (VBELN) LEFT JOIN vbup USING (VBELN, POSNR)
        WHERE POSNR = KPOSN
    scope: VBTYP = 'C' AND ABGRU = '' AND GBSTA <> 'C' AND LFSTA <> 'C' AND KOAID <> 'D' AND KSTAT = ''
    target:
      sql: |
        SELECT SOURCE_KEY, ConditionType AS KSCHL FROM A_SalesOrderItemPrElement
        WHERE ConditionInactiveReason = '' AND ConditionClass <> 'D' AND ConditionIsForStatistics = ''
    group_by: KSCHL
