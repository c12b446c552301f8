# The study's second plan, which superseded the first, restated in our own words.
format_version: 1
name: decomposition
title: "Decomposition: does carrying the earlier length over help at all?"
question: Does adding everyone's change to a person's earlier word count forecast their next count better than ignoring the earlier count?
labels:
  baseline: Length in 2024
  followup: Length in 2025
  unit: words

floor: 0
forecasts: [raw, additive, source_form, unchanged]
level: 0.8

contrasts:
  - {first: raw, second: additive, score: crps, role: primary}
  - {first: additive, second: source_form, score: crps, role: reproduction}
  - {first: raw, second: additive, score: absolute_error, role: secondary}
  - {first: unchanged, second: additive, score: absolute_error, role: secondary}
  - {first: raw, second: additive, score: interval_score, role: secondary}
interval: percentile
confidence: 0.95
tie: 1.0e-12
seed: 20261002
resamples: 20000

rules:
  second_better: Carrying the earlier count over in full helps to forecast the later one.
  not_separated: This analysis does not tell the skill of the raw and additive forecasts apart.
  first_better: Under the fixed comparison, ignoring the earlier count forecasts better than carrying it over in full.

limits:
  - It is not a preregistration or a fresh confirmation. The plan was written after earlier results on these same people, and after its case scores had been computed, though before any mean was.
  - It concerns how much people write, not whether a forecast gets their future identity right, and it shows no cause.
  - It does not generalise. The cohort is no probability sample and the folds overlap, so an interval shows only how the result depends on who is in it.
  - It says nothing of the development or private test data, on which the method is never run.
  - No secondary result can overturn the verdict.
  - The source-form contrast repeats known evidence. It is not a new finding.

amendments: []

study:
  locked: 2026-10-02 09:06:54 UTC
  why: So nobody had yet asked whether the earlier count helps at all. This plan superseded the first, and set additive against a forecast that ignores the earlier count (raw).
  cases: 150
  id_prefix: train_
  inherited_column_holds: additive
  published_reproduction: 3.245309
  steps:
    - planned: Use the 150 training cases, and no development or test row.
      done: The ids must be exactly those 150, in order.
    - planned: Count words with the benchmark's evaluator, and guard it and the training file.
      done: A guarded table of counts by our own counter. With --benchmark the text is recounted, by the evaluator too where the clone has it.
      status: stand-in
    - planned: Reuse the stored source-form CRPS, and guard its implementation and complete audit.
      done: Used as stored, at six decimals. The guarded implementation and audit are ours, and cover word counts only.
      status: stand-in
    - planned: Forecast by the raw and additive distributions, with a floor of 0, and by the unchanged count. Tune nothing.
      done: Each case from the other 149.
    - planned: Report CRPS, absolute error, the 80% intervals, five paired contrasts, the correlation and the distributions of the counts.
      done: On this page and in result.json, and case by case in audit.csv. Source form has only its inherited CRPS.
    - planned: Guard this plan and the persistence plan.
      done: Our restatements are guarded, with our implementation. The originals' hashes are recorded.
      status: stand-in
    - planned: Require the ids, both counts and additive CRPS to match the inherited audit.
      done: Checked case by case.
    - planned: Require the mean of additive minus source form to equal the published one.
      done: Checked to six decimals.
  originals:  # SHA-256 of the files that the study itself used, but for the git commit
    benchmark commit: "9b6a766712583fec8d3182957260b1123fbfa146"
    data/train.csv: "720aea3c4a9f7ad96ff3960ad6faa36991e1771dc43793c9e16e33b583bd4a48"
    scripts/evaluate_predictions.py: "1236dbcca70129f6200c2703dd67649dbfa760a2a7f74402fa1d3d956b97b2ae"
    source-form implementation: "721815303644b0da611732496207609f26cd421ae28f9f00d1563d3fe473195f"
    source-form audit: "b2de65f50f20584c866a113b84cf98b40aa4ed0e972e9db36494753dbcee0c0e"
    persistence plan: "13e8737f02b1546d08e8d51998b115a5500ac5621910204c97f0f13258685ebb"
    decomposition plan: "8071914fd204beefeabd294fac7e3f1b00dceeba50c0372ffbd5498b2d136861"
