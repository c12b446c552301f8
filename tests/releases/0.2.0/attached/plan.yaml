# Decide everything here before you see a result, then run `twowave lock` on this file.
format_version: 1
name: "waiting"
title: "Forecasting post from pre"
question: "Does knowing pre help to forecast post, once arm is known?"
labels:
  baseline: "pre"
  followup: "post"
  unit: ""

data:  # the path is relative to this plan; only the columns that the plan names are used
  file: "data.csv"
  baseline: "pre"
  followup: "post"
  id: "id"
  round_floats: true
  missing: []  # codes that mean missing, besides blanks and NA

# The limits of the measure itself, not of your sample. Ignoring one can reverse a verdict.
floor: null
ceiling: null
scale: identity  # identity, or log for a skewed measure; scores keep the original unit

forecasts:
  - raw  # ignores the baseline
  - additive  # carries it over in full
  - linear  # fits the share to carry
  - {name: covariates_only, slope: 0, by: "arm"}
  - {name: adjusted, by: "arm"}
  - {name: fanned, by: "arm", spread: baseline}  # its intervals widen or narrow with the baseline
predict: fanned  # the forecast that `twowave predict` uses
level: 0.8  # of each forecast's interval
hold_out: case

# First minus second, so positive favours the second. Only the primary one decides the verdict.
contrasts:
  - {first: covariates_only, second: adjusted, score: crps, role: primary}
  - {first: linear, second: adjusted, score: crps, role: secondary}
  - {first: raw, second: linear, score: crps, role: secondary}
  - {first: covariates_only, second: adjusted, score: absolute_error, role: secondary}
  - {first: covariates_only, second: adjusted, score: interval_score, role: secondary}
  - {first: adjusted, second: fanned, score: crps, role: secondary}
interval: refitted  # refits both forecasts in each resample
confidence: 0.95
seed: 1
resamples: 400

limits:  # what may not be claimed, whatever the verdict
  - Better forecasts do not show a cause, or the effect of anything done between the waves.
  - The result describes the cases with both waves. It need not hold for those who left, or elsewhere.
  - Secondary and exploratory results cannot overturn the verdict.
