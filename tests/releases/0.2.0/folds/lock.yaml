# Written by `twowave lock`. These are the notebook's papermill parameters.
format_version: 1
seed: 1
resamples: 400
plan_sha256: "06c34d637caa5661b96c044754225d740f0d797706f8d65cb32dafb5bb9eea40"
input_sha256:
  data.csv: "b0b8dbe3495e8e5a33d16eef223523e76a59d6550b3b5c042c6f831014dc52c4"
locked_with: "0.2.0"
history:
  steps:
  - The plan was locked, with 210 baselines and 210 outcomes.
  cases_sha256: "2e34951d4c084168c2fddc9370466f972b33299ee7350b96c09f2800ab822833"
  settings:
    format_version: "1"
    name: '"folds"'
    title: '"Forecasting post from pre"'
    question: '"Does knowing pre help to forecast post, once arm is known?"'
    labels.baseline: '"pre"'
    labels.followup: '"post"'
    labels.unit: '""'
    scale: '"identity"'
    offset: "0.0"
    forecasts.raw: '"raw"'
    forecasts.linear: '"linear"'
    forecasts.covariates_only: '{"name": "covariates_only", "slope": "0", "covariates": ["arm"]}'
    forecasts.adjusted: '{"name": "adjusted", "covariates": ["arm"]}'
    forecasts.fanned: '{"name": "fanned", "covariates": ["arm"], "spread": "baseline"}'
    predict: '"fanned"'
    hold_out: '"case"'
    folds: "5"
    level: "0.8"
    interval: '"refitted"'
    confidence: "0.95"
    seed: "1"
    resamples: "400"
    resample_groups: "200"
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
