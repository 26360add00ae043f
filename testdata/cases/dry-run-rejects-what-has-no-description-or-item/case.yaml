about: These targets have no test run, so the shipped definitions themselves reject an object that lacks a row or a name which SAP demands.
systems:
  ecc: {generate: 2}
steps:
  - {delete: ecc MAKT, where: {MATNR: 000000000000100001}}
  - {update: ecc MAKT, where: {SPRAS: E}, set: {MAKTX: ""}}
  - run: examples/material.yaml
    dry_run: true
    with: {controls: []}
    expect:
      causes: {000000000000100001: missing_row, 000000000000100002: reject_if}
  - run: examples/product.yaml
    dry_run: true
    with: {controls: []}
    expect:
      causes: {000000000000100001: missing_row, 000000000000100002: reject_if}
  - {delete: ecc STAS}
  - run: examples/bill-of-material.yaml
    dry_run: true
    with: {controls: []}
    expect:
      preview: {rejects: {includes: [{code: missing_row, field: items}]}}
  - {update: ecc KNA1, where: {KUNNR: 0000100001}, set: {NAME1: "", LAND1: ""}}
  - run: examples/business-partner-central.yaml
    dry_run: true
    with: {controls: []}
    expect:
      preview: {rejects: {includes: [{code: reject_if, field: NAME1}, {code: reject_if, field: LAND1}]}}
