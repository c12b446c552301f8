# Written by `twowave lock`. These are the notebook's papermill parameters.
format_version: 1
seed: 1
resamples: 400
plan_sha256: "c5dad5bc1c215b12bbc9e208827a7ecab542cd5ee8987c34956d8cbcb975db96"
input_sha256:
  data.csv: "d3fb3b9b26ae06f513a63d9cad408362bd2bf74e0db8ad08c2eae5d110b23789"
locked_with: "0.2.0"
history:
  steps:
  - The plan was locked, with 48 baselines and 48 outcomes.
  cases_sha256: "f1fdae1342896e3c21d53f9bbd3785f80ce13394fc05e6426ebd6110d51757de"
  settings:
    format_version: "1"
    name: '"clusters"'
    title: '"Forecasting post from pre"'
    question: '"Does knowing pre help to forecast post?"'
    labels.baseline: '"pre"'
    labels.followup: '"post"'
    labels.unit: '""'
    scale: '"identity"'
    offset: "0.0"
    forecasts.raw: '"raw"'
    forecasts.additive: '"additive"'
    forecasts.linear: '"linear"'
    forecasts.fanned: '{"name": "fanned", "spread": "baseline"}'
    predict: '"fanned"'
    hold_out: '"cluster"'
    level: "0.8"
    interval: '"refitted"'
    confidence: "0.95"
    seed: "1"
    resamples: "400"
    limits: '["Better forecasts do not show a cause, or the effect of anything done between the waves.", "The result describes the cases with both waves. It need not hold for those who left, or elsewhere.", "Secondary and exploratory results cannot overturn the verdict."]'
    data.file: '"data.csv"'
    data.baseline: '"pre"'
    data.followup: '"post"'
    data.id: '"id"'
    data.cluster: '"school"'
    data.encoding: '"utf-8-sig"'
    data.separator: '","'
    data.decimal: '"."'
    data.header_row: "1"
    data.skip_rows: "0"
    primary contrast: '"raw − linear in crps"'
    secondary contrasts: '["additive − linear in crps", "raw − additive in crps", "raw − linear in absolute_error", "raw − linear in interval_score", "linear − fanned in crps"]'
