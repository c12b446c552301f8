# Written by `twowave lock`. These are the notebook's papermill parameters.
format_version: 1
seed: 1
resamples: 400
plan_sha256: "8ac713583d33cdae250989dbf78880b8fd2bcc27276465dc711f432a779385ed"
input_sha256:
  data.csv: "5c4d6d7990ec936a41d2609bd31f8128faed110707e3c9e6ab7c726ed6e8e021"
  later.csv: "afaefd00ef4e569775690253ff37a981c1ba11464027d2e6d840b1df25da6e77"
locked_with: "0.2.0"
history:
  steps:
  - The plan was locked, with 40 baselines and 40 outcomes, and 40 validation baselines and 40 outcomes.
  cases_sha256: "2e1887f91b8c5551df6ff53829e5a15454348e4196bba0628488529c6b7de86c"
  settings:
    format_version: "1"
    name: '"validation"'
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
    validation.file: '"later.csv"'
    primary contrast: '"raw − linear in crps"'
    secondary contrasts: '["additive − linear in crps", "raw − additive in crps", "raw − linear in absolute_error", "raw − linear in interval_score", "linear − fanned in crps"]'
