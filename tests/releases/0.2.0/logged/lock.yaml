# Written by `twowave lock`. These are the notebook's papermill parameters.
format_version: 1
seed: 1
resamples: 400
plan_sha256: "5d192354c8d9e326defb5557d38780c9ec999a2bb04f9249ca039f1825be09c3"
input_sha256:
  data.csv: "102094f6484a2607b9ae1cd43c8aed6a92f7015961201a92760b0b873c281d1f"
locked_with: "0.2.0"
history:
  steps:
  - The plan was locked, with 30 baselines and 30 outcomes.
  cases_sha256: "577682ccf465d4e48da351d00170b02559acc0f04427cab82fc43474d714029b"
  settings:
    format_version: "1"
    name: '"logged"'
    title: '"Forecasting post from pre"'
    question: '"Does knowing pre help to forecast post?"'
    labels.baseline: '"pre"'
    labels.followup: '"post"'
    labels.unit: '""'
    floor: "0.0"
    scale: '"identity"'
    offset: "0.0"
    forecasts.raw: '"raw"'
    forecasts.additive: '"additive"'
    forecasts.linear: '"linear"'
    forecasts.fanned: '{"name": "fanned", "spread": "baseline"}'
    forecasts.logged: '{"name": "logged", "scale": "log", "offset": 1.0}'
    predict: '"fanned"'
    hold_out: '"case"'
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
    data.encoding: '"utf-8-sig"'
    data.separator: '","'
    data.decimal: '"."'
    data.header_row: "1"
    data.skip_rows: "0"
    primary contrast: '"linear − logged in crps"'
    secondary contrasts: '["additive − linear in crps", "raw − additive in crps", "raw − linear in absolute_error", "raw − linear in interval_score", "linear − fanned in crps"]'
