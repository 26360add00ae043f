about: A wave's own controls are validated before it loads, keep it from a match, and can be accepted until a value changes.
steps:
  - run: wrong-wave.yaml
    expect:
      status: blocked
      errors: {controls_valid: {contains: no column NOTHING}}
  - run: wave.yaml
    expect:
      counts: {loaded: 2}
      reconciliation:
        status: match
        controls: [{name: zero, status: match}, {name: countries, totals: [{source: 2, target: 2}]}]
  - insert: s4 ZRATES
    values: [{RATE_ID: 9, LAND1: US, AMOUNT: 7.00, WAERS: EUR}]
  - run: wave.yaml
    expect:
      status: completed
      reconciliation:
        status: partial
        controls: [{groups: [{measure: AMOUNT, unit: EUR, source: 0.00, unexplained: -7.00, target: 7.00}]}, {status: match}]
  - report: wave.default
    expect:
      green: false
      reconciliation: {status: partial}
      bridges: {includes: [{control: zero, unexplained: -7.00}]}
  - accept: wave.default
    all: control
    expect:
      done: ["zero:AMOUNT:EUR"]
      reconciliation: {status: match, matched: 2, controls: [{accepted: 1}, {accepted: 0}]}
  - report: wave.default
    expect:
      green: true
      headline: {contains: 1 exception accepted}
      history: {includes: [{kind: accept}]}
  - run: wave.yaml
    expect: {reconciliation: {status: match}}
  - update: s4 ZRATES
    where: {RATE_ID: 0000000009}
    set: {AMOUNT: 7.01}
  - run: wave.yaml
    expect: {reconciliation: {status: partial}}
  - run: wave.yaml
    dry_run: true
    expect: {status: previewed}
  - report: wave.default
    expect:
      green: false
      status: completed
      reconciliation: {status: partial}
