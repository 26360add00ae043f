about: A run with other filters does not hide what is known to be wrong, and says how many objects it has not compared.
systems:
  ecc: {generate: 3}
steps:
  - run: customer.yaml
    with: &first {source_filters: ["KUNNR = '0000100001'"], controls: [{name: all, source: {table: KNA1}, scope: "KUNNR = '0000100001'"}]}
    expect: {reconciliation: {status: match, other_slices: none}}
  - update: ecc KNA1
    where: {KUNNR: 0000100001}
    set: {NAME1: Renamed}
  - run: customer.yaml
    with: *first
    expect: {reconciliation: {status: mismatch, stale: {count: 1}}}
  - run: customer.yaml
    with: &rest {source_filters: ["KUNNR > '0000100001'"], controls: [{name: all, source: {table: KNA1}, scope: "KUNNR > '0000100001'"}]}
    expect:
      status: completed
      reconciliation: {status: partial, other_slices: {not_compared: 1, open: {examples: [0000100001]}}, controls: [{status: match}]}
  - run: customer.yaml
    with: {source_filters: ["KUNNR = 'NOBODY'"]}
    expect:
      reconciliation: {status: mismatch, other_slices: {not_compared: 3, open: {examples: [0000100001]}}}
  - update: s4 BUT000
    where: {BPEXT: 0000100001}
    set: {NAME_ORG1: Renamed}
  - run: customer.yaml
    with: *first
    expect: {reconciliation: {status: match, other_slices: {not_compared: 2, open: none}}}
  - run: customer.yaml
    with: *rest
    expect: {reconciliation: {status: match, other_slices: {not_compared: 1, open: none}}}
