# The project's value maps. A definition or a wave names this file in value_maps_from, and
# a field or a control's group then uses a map with: transform: {type: lookup, config: {map: NAME}}
kind: value_maps
value_maps:
  # A migration account gets the other side of each item.
  opposite-side: {mapping: {S: H, H: S}}
  # A service takes a code as people see it: EN and not E, PC and not ST, SH and not WE.
  languages: {from: {system: ecc, table: T002, key: SPRAS, value: LAISO}}
  units: {from: {system: ecc, table: T006A, key: MSEHI, value: MSEH3, filters: ["SPRAS = 'E'"]}}
  partner-function-codes: {from: {system: ecc, table: TPAUM, key: PARVW, value: PABEZ, filters: ["SPRAS = 'E'"]}, on_missing: keep}

  # For a map that the business fills in, name a workbook. Once a field uses the map, `sapmigrate maps` writes its sheet.
  # material-groups: {file: maps.xlsx}
  # accounts: {file: maps.xlsx, on_missing: keep}
