# Written by `twowave lock`. These are the notebook's papermill parameters.
format_version: 1
seed: 1
resamples: 400
plan_sha256: "494173dcf4d08b8d1ba4572be52701529693d1df2f8960a7187cccd19b9b5d1d"
input_sha256:
  data.csv: "a544c8de37160a94e47051a0f8c53f829c716af989b2c6866d7aef9fd1740f7d"
locked_with: "0.2.0"
history:
  steps:
  - The plan was locked, with 40 baselines and 40 outcomes.
  cases_sha256: "c08d9e5c1e3cd963a25da91ff91ee893c24d82adb9cbc37ea59b9fae3552100c"
  settings:
    format_version: "1"
    name: '"groups"'
    title: '"Forecasting post from pre"'
    question: '"Does knowing pre help to forecast post, once age and arm are known?"'
    labels.baseline: '"pre"'
    labels.followup: '"post"'
    labels.unit: '""'
    scale: '"identity"'
    offset: "0.0"
    forecasts.raw: '"raw"'
    forecasts.additive: '"additive"'
    forecasts.linear: '"linear"'
    forecasts.covariates_only: '{"name": "covariates_only", "slope": "0", "covariates": ["age"], "by": "arm"}'
    forecasts.adjusted: '{"name": "adjusted", "covariates": ["age"], "by": "arm"}'
    forecasts.fanned: '{"name": "fanned", "covariates": ["age"], "by": "arm", "spread": "baseline"}'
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
    primary contrast: '"covariates_only − adjusted in crps"'
    secondary contrasts: '["linear − adjusted in crps", "raw − linear in crps", "covariates_only − adjusted in absolute_error", "covariates_only − adjusted in interval_score", "adjusted − fanned in crps"]'
