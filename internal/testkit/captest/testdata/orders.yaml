name: orders
source_system: ecc
source_table: ZORDER
target_system: cap
target_service: /odata/v4/shop
target_table: Orders
timeouts: {settle: 1s, lock: 10s, retry: 10s}
service: {assigned_key: ID, legacy_reference: LegacyID, repeatable: true}
field_mapping:
  - {source_field: ID, target_field: LegacyID}
  - {source_field: CUSTOMER, target_field: Customer}
  - {source_field: NOTE, target_field: Note}
  - {source_field: PRIO, target_field: Priority}
  - {source_field: SERIAL, target_field: Serial}
  - {source_field: TOTAL, target_field: Total}
  - {source_field: URGENT, target_field: Urgent}
  - {source_field: ERDAT, target_field: OrderDate}
  - {source_field: CUTOFF, target_field: CutOff}
  - {source_field: PLACED, target_field: PlacedAt}
  - {source_field: TOKEN, target_field: Token}
  - {source_field: SEAL, target_field: Seal}
  - {value: new, target_field: Status, derived: true}
children:
  - name: delivery
    navigation: Delivery
    field_mapping:
      - {source_field: CITY, target_field: City}
  - name: items
    source_table: ZITEM
    join: {ID: ID}
    navigation: Items
    field_mapping:
      - {source_field: POS, target_field: Position}
      - {source_field: PRODUCT, target_field: Product}
      - {source_field: ORDERED, target_field: Quantity}
  - name: schedules
    source_table: ZSCHEDULE
    join: {ID: ID}
    navigation: Items/Schedules
    field_mapping:
      - {source_field: POS, target_field: ../Position}
      - {source_field: LINE, target_field: Line}
      - {source_field: DUE, target_field: Due}
      - {source_field: CONFIRMED, target_field: Quantity}
controls:
  - name: totals
    source: {table: ZORDER}
    sums: [TOTAL]
  - name: confirmed
    source: {table: ZSCHEDULE}
    target: {sql: "SELECT SOURCE_KEY, Quantity AS CONFIRMED FROM Schedules"}
    sums: [CONFIRMED]
