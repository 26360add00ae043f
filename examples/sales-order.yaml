# The open part of sales orders, with items, schedule lines, partners and prices.
# Load material, business-partner and partner-functions first, in the same cycle.
#
# An item is open if it is not rejected, not completely delivered and not completed.
# Its quantity is the ordered quantity minus the delivered quantity.
# The billing block is not sent here: run sales-order-change afterwards, which carries it over.
name: sales-order
source_system: ecc
source_table: VBAK
source_filters: ["VBTYP = 'C'"] # orders, not quotations or returns
sources:
  open_status: {table: VBUP, filters: ["GBSTA <> 'C'", "LFSTA <> 'C'"]}
  deliveries: {table: VBFA, filters: ["VBTYP_N = 'J'"]}
  vbkd: {table: VBKD, filters: ["POSNR = '000000'"]}
sql: |
  SELECT vbak.VBELN, AUART, VKORG, VTWEG, SPART, AUDAT, VDATU, WAERK, LIFSK, KNUMV,
         BSTKD, vbkd.BSTDK, INCO1, INCO2, ZTERM
  FROM vbak LEFT JOIN vbkd USING (VBELN)
  WHERE vbak.VBELN IN (SELECT VBELN FROM vbap JOIN open_status USING (VBELN, POSNR) WHERE ABGRU = '')

target_system: s4
target_table: VBAK
target_bapi: BAPI_SALESORDER_CREATEFROMDAT2
bapi:
  key_from: {VBELN: SALESDOCUMENT} # S/4HANA assigns the number
  legacy_reference: XBLNR # holds the old number, so that the order can be found in the target
  test_run: {TESTRUN: X}
error_limit: {percent: 20, after: 100}

field_mapping:
  - {source_field: VBELN, bapi_field: ORDER_HEADER_IN-REF_DOC_L, target_field: XBLNR}
  - {source_field: AUART, bapi_field: ORDER_HEADER_IN-DOC_TYPE, target_field: AUART}
  - {source_field: VKORG, bapi_field: ORDER_HEADER_IN-SALES_ORG, target_field: VKORG}
  - {source_field: VTWEG, bapi_field: ORDER_HEADER_IN-DISTR_CHAN, target_field: VTWEG}
  - {source_field: SPART, bapi_field: ORDER_HEADER_IN-DIVISION, target_field: SPART}
  - {source_field: AUDAT, bapi_field: ORDER_HEADER_IN-DOC_DATE, target_field: AUDAT}
  - {source_field: VDATU, bapi_field: ORDER_HEADER_IN-REQ_DATE_H, target_field: VDATU}
  - {source_field: WAERK, bapi_field: ORDER_HEADER_IN-CURRENCY, target_field: WAERK}
  - {source_field: LIFSK, bapi_field: ORDER_HEADER_IN-DLV_BLOCK, target_field: LIFSK}

children:
  # With no source_table, a child maps the root's own row. The target keeps these values in another table.
  - name: terms
    target_table: VBKD
    field_mapping:
      - {value: "000000", target_field: POSNR}
      - {source_field: BSTKD, bapi_field: ORDER_HEADER_IN-PURCH_NO_C, target_field: BSTKD}
      - {source_field: BSTDK, bapi_field: ORDER_HEADER_IN-PURCH_DATE, target_field: BSTDK}
      - {source_field: INCO1, bapi_field: ORDER_HEADER_IN-INCOTERMS1, target_field: INCO1}
      - {source_field: INCO2, bapi_field: ORDER_HEADER_IN-INCOTERMS2, target_field: INCO2}
      - {source_field: ZTERM, bapi_field: ORDER_HEADER_IN-PMNTTRMS, target_field: ZTERM}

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
    target_table: VBAP
    exclusive: true # an item that was not sent counts as a difference
    field_mapping:
      - {source_field: POSNR, bapi_field: ORDER_ITEMS_IN-ITM_NUMBER, target_field: POSNR}
      - {value: "", target_field: ABGRU} # the item must still be open
      # `xref` gives the key that another migration has loaded, and rejects the order if there is none.
      - source_field: MATNR
        bapi_field: ORDER_ITEMS_IN-MATERIAL_LONG
        target_field: MATNR
        transform: {type: xref, config: {migration: material}}
      - {source_field: WERKS, bapi_field: ORDER_ITEMS_IN-PLANT, target_field: WERKS}
      - {source_field: ARKTX, bapi_field: ORDER_ITEMS_IN-SHORT_TEXT, target_field: ARKTX}
      - {source_field: VRKME, bapi_field: ORDER_ITEMS_IN-SALES_UNIT, target_field: VRKME, transform: unit}
      # Not sent, but reconciled: SAP adds it up from the schedule lines.
      - {source_field: KWMENG, target_field: KWMENG}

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
    reject_if:
      - sql: LIFSP <> ''
        message: the delivery block of the schedule line is not sent, so the line could be delivered
    target_table: VBEP
    field_mapping:
      - {source_field: POSNR, bapi_field: ORDER_SCHEDULES_IN-ITM_NUMBER, target_field: POSNR}
      - {source_field: ETENR, bapi_field: ORDER_SCHEDULES_IN-SCHED_LINE, target_field: ETENR}
      - {source_field: EDATU, bapi_field: ORDER_SCHEDULES_IN-REQ_DATE, target_field: EDATU}
      - {source_field: WMENG, bapi_field: ORDER_SCHEDULES_IN-REQ_QTY, target_field: WMENG}

  - name: partners
    source_table: VBPA
    source_filters: ["KUNNR <> ''"] # customers; contact persons and employees are not migrated
    sql: |
      SELECT VBELN, POSNR, PARVW, KUNNR FROM vbpa
      WHERE POSNR = '000000' OR EXISTS (FROM items WHERE items.VBELN = vbpa.VBELN AND items.POSNR = vbpa.POSNR)
    join: {VBELN: VBELN}
    target_table: VBPA
    field_mapping:
      - {source_field: POSNR, bapi_field: ORDER_PARTNERS-ITM_NUMBER, target_field: POSNR}
      - {source_field: PARVW, bapi_field: ORDER_PARTNERS-PARTN_ROLE, target_field: PARVW}
      - source_field: KUNNR
        bapi_field: ORDER_PARTNERS-PARTN_NUMB
        target_field: KUNNR
        transform:
          - {type: custom_expression, config: {sql: "'C' || KUNNR"}}
          - {type: xref, config: {migration: business-partner}}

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
    target_table: PRCD_ELEMENTS
    target_join: {KNUMV: KNUMV} # from the order as it is read back
    match_on: [KPOSN, KSCHL]
    field_mapping:
      - {source_field: KPOSN, bapi_field: ORDER_CONDITIONS_IN-ITM_NUMBER, target_field: KPOSN}
      - {source_field: KSCHL, bapi_field: ORDER_CONDITIONS_IN-COND_TYPE, target_field: KSCHL}
      # Tables store 4500 JPY as 45.00, and BAPIs take 4500.
      - source_field: KBETR
        bapi_field: ORDER_CONDITIONS_IN-COND_VALUE
        target_field: KBETR
        transform: {type: currency_amount, config: {currency_field: WAERS}}
      - {source_field: WAERS, bapi_field: ORDER_CONDITIONS_IN-CURRENCY, target_field: WAERS}
      - {source_field: KPEIN, bapi_field: ORDER_CONDITIONS_IN-COND_P_UNT, target_field: KPEIN}
      - {source_field: KMEIN, bapi_field: ORDER_CONDITIONS_IN-COND_UNIT, target_field: KMEIN, transform: unit}
      # These are only read, for the control.
      - {value: "", target_field: KINAK, derived: true}
      - {value: "", target_field: KOAID, derived: true}
      - {value: "", target_field: KSTAT, derived: true}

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
        SELECT VBELN, VBTYP, ABGRU, vbup.GBSTA, vbup.LFSTA, VKORG, WERKS, MATNR, VRKME,
               KWMENG - (SELECT coalesce(sum(if(PLMIN = '-', -RFMNG, RFMNG)), 0) FROM vbfa WHERE VBELV = vbap.VBELN AND POSNV = vbap.POSNR) AS OPEN_QUANTITY
        FROM vbap LEFT JOIN vbak USING (VBELN) LEFT JOIN vbup USING (VBELN, POSNR)
    scope: VBTYP = 'C' AND ABGRU = '' AND GBSTA <> 'C' AND LFSTA <> 'C'
    target:
      sql: SELECT SOURCE_KEY, VKORG, WERKS, MATNR, VRKME, KWMENG AS OPEN_QUANTITY FROM vbap JOIN vbak USING (SOURCE_KEY, VBELN)
    group_by: [VKORG, WERKS, MATNR]
    sums: {field: OPEN_QUANTITY, unit: VRKME}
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
      sql: SELECT SOURCE_KEY, KSCHL FROM prcd_elements WHERE KINAK = '' AND KOAID <> 'D' AND KSTAT = ''
    group_by: KSCHL
