# The open part of purchase orders, at the old prices and with no output to the supplier.
# Load material, business-partner and partner-functions first, in the same cycle.
#
# An item is open if it is neither deleted nor marked as completely delivered, and a
# schedule line has more scheduled than received. Open invoices are not covered.
name: purchase-order
source_system: ecc
source_table: EKKO
source_filters: ["BSTYP = 'F'", "LOEKZ = ''"] # orders, not contracts; not deleted
sql: |
  SELECT EBELN, BUKRS, BSART, LIFNR, EKORG, EKGRP, WAERS, BEDAT, ZTERM FROM ekko
  WHERE EBELN IN (SELECT EBELN FROM ekpo JOIN eket USING (EBELN, EBELP) WHERE eket.MENGE > eket.WEMNG)

target_system: s4
target_table: EKKO
target_bapi: BAPI_PO_CREATE1
bapi:
  key_from: {EBELN: EXPPURCHASEORDER} # S/4HANA assigns the number
  legacy_reference: UNSEZ # "our reference" holds the old number, so that the order can be found in the target
  test_run: {TESTRUN: X}
bapi_import_template:
  NO_MESSAGING: X # the supplier has the order already
  NO_MESSAGE_REQ: X
  NO_PRICE_FROM_PO: X
error_limit: {percent: 20, after: 100}

field_mapping:
  - {source_field: EBELN, bapi_field: POHEADER-OUR_REF, target_field: UNSEZ}
  - {source_field: BUKRS, bapi_field: POHEADER-COMP_CODE, target_field: BUKRS}
  - {source_field: BSART, bapi_field: POHEADER-DOC_TYPE, target_field: BSART}
  # `xref` gives the key that another migration has loaded, and rejects the order if there is none.
  - source_field: LIFNR
    bapi_field: POHEADER-VENDOR
    target_field: LIFNR
    transform:
      - {type: custom_expression, config: {sql: "'S' || LIFNR"}}
      - {type: xref, config: {migration: business-partner}}
  - {source_field: EKORG, bapi_field: POHEADER-PURCH_ORG, target_field: EKORG}
  - {source_field: EKGRP, bapi_field: POHEADER-PUR_GROUP, target_field: EKGRP}
  - {source_field: WAERS, bapi_field: POHEADER-CURRENCY, target_field: WAERS}
  - {source_field: BEDAT, bapi_field: POHEADER-DOC_DATE, target_field: BEDAT}
  - {source_field: ZTERM, bapi_field: POHEADER-PMNTTRMS, target_field: ZTERM}

children:
  - name: items
    source_table: EKPO
    source_filters: ["LOEKZ = ''", "ELIKZ = ''"]
    sql: |
      SELECT EBELN, EBELP, MATNR, WERKS, TXZ01, MEINS, BPRME, NETPR, PEINH, PSTYP, MWSKZ,
             sum(eket.MENGE - eket.WEMNG) AS MENGE
      FROM ekpo JOIN eket USING (EBELN, EBELP)
      WHERE eket.MENGE > eket.WEMNG
      GROUP BY ALL
    join: {EBELN: EBELN}
    reject_if:
      - sql: PSTYP NOT IN ('0', '')
        message: the item category is not sent, so a special item, such as consignment, would become a purchase for stock
      - sql: MWSKZ <> ''
        message: the tax code is not sent. Map it to POITEM-TAX_CODE, and remove this rule
      - sql: BPRME NOT IN (MEINS, '')
        message: the conversion from the order unit to the price unit is not sent, so the item's value could change
    target_table: EKPO
    exclusive: true # an item that was not sent counts as a difference
    field_mapping:
      - {source_field: EBELP, bapi_field: POITEM-PO_ITEM, target_field: EBELP}
      - {value: "", target_field: LOEKZ} # the item must not be deleted
      - source_field: MATNR
        bapi_field: POITEM-MATERIAL_LONG
        target_field: MATNR
        transform: {type: xref, config: {migration: material}}
      - {source_field: WERKS, bapi_field: POITEM-PLANT, target_field: WERKS}
      - {source_field: TXZ01, bapi_field: POITEM-SHORT_TEXT, target_field: TXZ01}
      - {source_field: MENGE, bapi_field: POITEM-QUANTITY, target_field: MENGE}
      - {source_field: MEINS, bapi_field: POITEM-PO_UNIT, target_field: MEINS, transform: unit}
      - {source_field: BPRME, bapi_field: POITEM-ORDERPR_UN, target_field: BPRME, transform: unit}
      # Tables store 4500 JPY as 45.00, and BAPIs take 4500. The currency is the order's.
      - source_field: NETPR
        bapi_field: POITEM-NET_PRICE
        target_field: NETPR
        transform: {type: currency_amount, config: {currency_field: WAERS}}
      - {source_field: PEINH, bapi_field: POITEM-PRICE_UNIT, target_field: PEINH}
      - {value: "2", bapi_field: POITEM-PO_PRICE} # use this as the net price, without price determination

  - name: schedule
    source_table: EKET
    # A child's SQL can read the children above it.
    sql: |
      SELECT EBELN, EBELP, ETENR, EINDT, eket.MENGE - eket.WEMNG AS MENGE
      FROM eket JOIN items USING (EBELN, EBELP)
      WHERE eket.MENGE > eket.WEMNG
    join: {EBELN: EBELN}
    target_table: EKET
    exclusive: true
    field_mapping:
      - {source_field: EBELP, bapi_field: POSCHEDULE-PO_ITEM, target_field: EBELP}
      - {source_field: ETENR, bapi_field: POSCHEDULE-SCHED_LINE, target_field: ETENR}
      # DELIVERY_DATE is text. YYYYMMDD is the only format that does not depend on the user's settings.
      - source_field: EINDT
        bapi_field: POSCHEDULE-DELIVERY_DATE
        target_field: EINDT
        transform: {type: dats_format, config: {target_format: YYYYMMDD}}
      - {source_field: MENGE, bapi_field: POSCHEDULE-QUANTITY, target_field: MENGE}

# Controls read the source again, without the selection above. If you load only a part, say so in the scope.
controls:
  # It begins with the items, so an open item without a schedule line is unexplained.
  # SQL cannot divide exactly, so OPEN_VALUE covers the price units 1, 10, 100 and 1000. Add others that you use.
  - name: open-items
    source:
      table: EKPO
      sources: {ekko: {table: EKKO}, eket: {table: EKET}}
      sql: |
        WITH receipts AS (SELECT EBELN, EBELP, sum(least(WEMNG, MENGE)) AS RECEIVED FROM eket GROUP BY ALL)
        SELECT EBELN, ekko.BSTYP, ekko.LOEKZ AS ORDER_LOEKZ, ekpo.LOEKZ, ELIKZ, WERKS, MATNR, MEINS, WAERS,
               MENGE - coalesce(RECEIVED, 0) AS OPEN_QUANTITY,
               OPEN_QUANTITY * NETPR * CASE PEINH WHEN 1 THEN 1 WHEN 10 THEN 0.1 WHEN 100 THEN 0.01 WHEN 1000 THEN 0.001 END AS OPEN_VALUE
        FROM ekpo LEFT JOIN ekko USING (EBELN) LEFT JOIN receipts USING (EBELN, EBELP)
    scope: BSTYP = 'F' AND ORDER_LOEKZ = '' AND LOEKZ = '' AND ELIKZ = '' AND OPEN_QUANTITY > 0
    target:
      sql: |
        SELECT SOURCE_KEY, WERKS, MATNR, MEINS, WAERS, MENGE::DECIMAL(38, 3) AS OPEN_QUANTITY,
               OPEN_QUANTITY * NETPR * CASE PEINH WHEN 1 THEN 1 WHEN 10 THEN 0.1 WHEN 100 THEN 0.01 WHEN 1000 THEN 0.001 END AS OPEN_VALUE
        FROM ekpo JOIN ekko USING (SOURCE_KEY, EBELN)
    group_by: [WERKS, MATNR]
    sums:
      - {field: OPEN_QUANTITY, unit: MEINS}
      - {field: OPEN_VALUE, currency: WAERS}
