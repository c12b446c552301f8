# Written by `twowave lock`. These are the notebook's papermill parameters.
format_version: 1
seed: 1
resamples: 400
plan_sha256: "9cb013a3476ac12c649cd8beec415a60f56a46f833cf23d39140002fc09b3929"
input_sha256:
  data.csv: "48405dc92978ceeee63a104fe75144f2657f70dc234af81db473987a7ea8714d"
locked_with: "0.2.0"
history:
  steps:
  - The plan was locked, with 36 baselines and 36 outcomes.
  cases_sha256: "b01e72449573b5df198eea2759044d156454a34a01d2e19f5424599079219532"
  settings:
    format_version: "1"
    name: '"spread"'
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
    forecasts.aged: '{"name": "aged", "spread": "age"}'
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
    primary contrast: '"raw − aged in crps"'
    secondary contrasts: '["additive − linear in crps", "raw − additive in crps", "raw − linear in absolute_error", "raw − linear in interval_score", "linear − fanned in crps"]'
