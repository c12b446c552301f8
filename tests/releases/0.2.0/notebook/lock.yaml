# Written by `twowave lock`. These are the notebook's papermill parameters.
format_version: 1
seed: 1
resamples: 400
plan_sha256: "2e81234afa20d9875ae3fc7f6ad5012c711237fc647fcb8520a08fa556671fdb"
input_sha256:
  data.csv: "b6f4092935ef1d5fbbaf33370f5f1c0fa5a6784fa2c96f99cdc55f0869ee84f9"
  report.ipynb: "949e667e3953d925c6d2ef4b73a13fc12da1dca5dfd7069fb957d56c483cf6fe"
locked_with: "0.2.0"
history:
  steps:
  - The plan was locked, with 30 baselines and 30 outcomes.
  cases_sha256: "7ad9f1c26911edd1484d5714626420e107a8a44124e1a5257467783644001f1c"
  settings:
    format_version: "1"
    name: '"notebook"'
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
    forecasts.half: '{"name": "half", "custom": true}'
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
    notebook: '"report.ipynb"'
    primary contrast: '"raw − half in crps"'
    secondary contrasts: '["additive − linear in crps", "raw − additive in crps", "raw − linear in absolute_error", "raw − linear in interval_score", "linear − fanned in crps"]'
