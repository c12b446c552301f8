# Written by `twowave lock`. These are the notebook's papermill parameters.
format_version: 1
seed: 1
resamples: 400
plan_sha256: "eae2870ec1bf51d76a1aeedc3686b94ca07b30c8a646ce512d1ba70c414386e2"
input_sha256:
  data.csv: "985eea439e4448c103020dd0207c1036e33c636531fe0a01b6f86a20ccca5524"
locked_with: "0.2.0"
history:
  steps:
  - The plan was locked, with 30 baselines and 30 outcomes.
  cases_sha256: "56ac80b25f13f693e315677e86d5f5ba07110429bef630153320ea666d681c41"
  settings:
    format_version: "1"
    name: '"unstated"'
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
    hold_out: '"case"'
    level: "0.8"
    interval: '"widened"'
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
    primary contrast: '"raw − linear in crps"'
    secondary contrasts: '["additive − linear in crps", "raw − additive in crps", "raw − linear in absolute_error", "raw − linear in interval_score", "linear − fanned in crps"]'
