# Written by `twowave lock`. These are the notebook's papermill parameters.
format_version: 1
seed: 1
resamples: 400
plan_sha256: "f0e6e6da98f8e71f8269e973af2a39138ab220fe15721b3e0cedfb00b8eea016"
input_sha256:
  data.csv: "6e696fe7310c737c59427bdccfa47c9f329330f5d01277a4e50e30f542d5859f"
locked_with: "0.2.0"
history:
  steps:
  - The plan was locked, with 30 baselines and no outcomes.
  - 'Data was added, making 36 baselines and 36 outcomes. All that had been pinned was unchanged in value. Cases enrolled since the step before: 6.'
  blind:
  - data
  superseded:
  - e257216237bde9bc62e2a3feff5a3b88170e4c60b0e4be6790b510a37c41fea3
  cases_sha256: "5cb7bd7e371dfbcfe54d90ad8a11a2a5dae274ed1b9d3f3b576df1cf386ffaf0"
  settings:
    format_version: "1"
    name: '"waiting"'
    title: '"Forecasting post from pre"'
    question: '"Does knowing pre help to forecast post, once arm is known?"'
    labels.baseline: '"pre"'
    labels.followup: '"post"'
    labels.unit: '""'
    scale: '"identity"'
    offset: "0.0"
    forecasts.raw: '"raw"'
    forecasts.additive: '"additive"'
    forecasts.linear: '"linear"'
    forecasts.covariates_only: '{"name": "covariates_only", "slope": "0", "by": "arm"}'
    forecasts.adjusted: '{"name": "adjusted", "by": "arm"}'
    forecasts.fanned: '{"name": "fanned", "by": "arm", "spread": "baseline"}'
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
    data.round_floats: "true"
    primary contrast: '"covariates_only − adjusted in crps"'
    secondary contrasts: '["linear − adjusted in crps", "raw − linear in crps", "covariates_only − adjusted in absolute_error", "covariates_only − adjusted in interval_score", "adjusted − fanned in crps"]'
  statement_sha256: "a5fba0f2367917440ca0024ce04d04df3aa008ecbd9803c91d1a49a437219c57"
