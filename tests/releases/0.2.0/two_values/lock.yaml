# Written by `twowave lock`. These are the notebook's papermill parameters.
format_version: 1
seed: 1
resamples: 400
plan_sha256: "746c1e36245ae16da0967be030b66e589dd43974c9cf872d5bbd4e94a3effb70"
input_sha256:
  data.csv: "435fccfb3aabf1af1a108185b40461a75a76c45dea4c9ae221a1f911cfc4d1c8"
locked_with: "0.2.0"
history:
  steps:
  - The plan was locked, with 60 baselines and 60 outcomes.
  cases_sha256: "b28c6d0631e882353f384e3c6caa1d074f9b067948eaaefd5e82964d61b13388"
  settings:
    format_version: "1"
    name: '"two_values"'
    title: '"Forecasting post from pre"'
    question: '"Does knowing pre help to forecast post?"'
    labels.baseline: '"pre"'
    labels.followup: '"post"'
    labels.unit: '""'
    floor: "0.0"
    ceiling: "1.0"
    scale: '"identity"'
    offset: "0.0"
    forecasts.raw: '"raw"'
    forecasts.additive: '"additive"'
    forecasts.linear: '"linear"'
    forecasts.fanned: '{"name": "fanned", "spread": "baseline"}'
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
    data.header_row: "1"
    data.skip_rows: "0"
    primary contrast: '"raw − linear in crps"'
    secondary contrasts: '["additive − linear in crps", "raw − additive in crps", "raw − linear in absolute_error", "raw − linear in interval_score", "linear − fanned in crps"]'
