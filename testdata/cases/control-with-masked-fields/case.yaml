about: A control shows no masked value, as a group, as a sum or under another name, and still finds the difference.
steps:
  - run: rates.yaml
    expect:
      preview:
        warnings: [{contains: "row count 1, NET *** EUR"}]
      reconciliation:
        status: partial
        totals: none
        controls:
          - groups:
              - {group: LAND1=***, measure: count, unexplained: 1}
              - {group: LAND1=***, measure: NET, source: "***", unexplained: "***", target: "***"}
  - accept: rates.default
    all: control
    expect:
      done: ["rates:count:LAND1=***:3", "rates:NET:EUR:LAND1=***:4"]
      reconciliation: {status: match}
