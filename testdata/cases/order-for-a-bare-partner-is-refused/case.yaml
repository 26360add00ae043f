about: S/4HANA refuses orders for the partners of business-partner-central, which are neither customers nor suppliers.
systems:
  ecc: {generate: 2}
steps:
  - run: examples/material.yaml
    expect: {status: completed}
  - run: examples/business-partner-central.yaml
    with: {name: business-partner}
    expect: {status: completed}
  - run: examples/sales-order.yaml
    expect:
      counts: {selected: 2, rejected: 2}
      rejects: [{code: unknown_value}]
  # Without the check of values, the orders reach SAP's test run.
  - run: examples/sales-order.yaml
    with: {unknown_values: ignore}
    expect:
      counts: {selected: 2, rejected: 2}
      rejects: [{code: VP 199}]
  - run: examples/purchase-order.yaml
    with: {unknown_values: ignore}
    expect:
      counts: {selected: 2, rejected: 2}
      rejects: [{code: ME 014}]
  - rows: s4 VBAK
    expect: {count: 0}
  - rows: s4 EKKO
    expect: {count: 0}
  # The service finds these partners, and cannot give them a customer or a supplier.
  - run: examples/business-partner.yaml
    with: {name: whole-partners}
    expect:
      rejects: [{code: not_changeable, count: 4}]
  - rows: s4 BUT000
    expect: {count: 4}
