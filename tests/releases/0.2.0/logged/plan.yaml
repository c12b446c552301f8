# Decide everything here before you see a result, then run `twowave lock` on this file.
format_version: 1
name: "logged"
title: "Forecasting post from pre"
question: "Does knowing pre help to forecast post?"
labels:
  baseline: "pre"
  followup: "post"
  unit: ""

data:  # the path is relative to this plan; only the columns that the plan names are used
  file: "data.csv"
  baseline: "pre"
  followup: "post"
  id: "id"
  encoding: "utf-8-sig"
  separator: ","
  decimal: "."
  header_row: 1
  skip_rows: 0
  missing: []  # codes that mean missing, besides blanks and NA

# The limits of the measure itself, not of your sample. Ignoring one can reverse a verdict.
floor: 0.0
ceiling: null
scale: identity  # identity, or log for a skewed measure; scores keep the original unit

forecasts:
  - raw  # ignores the baseline
  - additive  # carries it over in full
  - linear  # fits the share to carry
  - {name: fanned, spread: baseline}  # its intervals widen or narrow with the baseline
  - {name: logged, scale: log, offset: 1}
predict: fanned  # the forecast that `twowave predict` uses
level: 0.8  # of each forecast's interval
hold_out: case

# First minus second, so positive favours the second. Only the primary one decides the verdict.
contrasts:
  - {first: linear, second: logged, score: crps, role: primary}
  - {first: additive, second: linear, score: crps, role: secondary}
  - {first: raw, second: additive, score: crps, role: secondary}
  - {first: raw, second: linear, score: absolute_error, role: secondary}
  - {first: raw, second: linear, score: interval_score, role: secondary}
  - {first: linear, second: fanned, score: crps, role: secondary}
interval: refitted  # refits both forecasts in each resample
confidence: 0.95
seed: 1
resamples: 400

limits:  # what may not be claimed, whatever the verdict
  - Better forecasts do not show a cause, or the effect of anything done between the waves.
  - The result describes the cases with both waves. It need not hold for those who left, or elsewhere.
  - Secondary and exploratory results cannot overturn the verdict.
