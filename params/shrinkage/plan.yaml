# The study's third plan, restated in our own words.
format_version: 1
name: shrinkage
title: "Shrinkage: does part of the earlier length carry over?"
question: If only a fitted share of a person's earlier word count is carried over, does that forecast their next count better than ignoring the earlier count?
labels:
  baseline: Length in 2024
  followup: Length in 2025
  unit: words

floor: 0
forecasts: [raw, additive, linear, source_form]
level: 0.8

contrasts:
  - {first: raw, second: linear, score: crps, role: primary}
  - {first: additive, second: linear, score: crps, role: secondary}
  - {first: source_form, second: linear, score: crps, role: secondary}
  - {first: raw, second: source_form, score: crps, role: secondary}
  - {first: raw, second: linear, score: absolute_error, role: secondary}
  - {first: raw, second: linear, score: interval_score, role: secondary}
interval: percentile
confidence: 0.95
tie: 1.0e-12
seed: 20261003
resamples: 20000

rules:
  second_better: Carrying over a fitted share of the earlier count forecasts length better than ignoring it.
  not_separated: This analysis cannot tell whether carrying over a fitted share of the earlier count is better or worse than ignoring it.
  first_better: Ignoring the earlier count forecasts length better than carrying over a fitted share of it.

limits:
  - It is not a preregistration or a fresh confirmation. The plan was written knowing the earlier results, and its comparison of raw with source form only completes them.
  - Even a win for linear would show only that length is informative under this one rule. It would reveal no cause, and nothing of people's words, meanings or future identity.
  - It does not generalise. The cohort is no probability sample and the folds overlap, so an interval shows only how the result depends on who is in it.
  - It says nothing of the development or private test data, and is no ground for running the method on them.
  - No secondary result can overturn the verdict.

amendments: []

study:
  locked: 2026-10-03 09:04:33 UTC
  why: Carrying all of the count over lost, yet the two years' counts are correlated. Perhaps a fitted share of it (linear) is the right amount?
  cases: 150
  id_prefix: train_
  steps:
    - planned: Read the decomposition's 150-row audit and no other data.
      done: Only that file is read. Its hash is the one that the study published.
    - planned: Guard this plan, and the decomposition's plan, implementation and audit.
      done: The plans are our restatements and the implementation is ours. The originals' hashes are recorded.
      status: stand-in
    - planned: Require raw and additive CRPS to reproduce the audit to six decimals.
      done: Recomputed from the counts, case by case.
    - planned: Require source-form CRPS to reproduce too, without refitting it.
      done: Checked against recomputed additive CRPS minus the stored difference of the two.
    - planned: Fit each slope without the held-out case and the case that it moves. Do not tune, limit or round it.
      done: Least squares on the other 148, or 0 if their baselines are equal. Forecasts have a floor of 0.
    - planned: Report six paired contrasts, each forecast's coverage and width, and the distribution of the slopes.
      done: On this page and in result.json. Source form has no coverage or width here, since the one input holds only its CRPS.
  originals:  # SHA-256 of the files that the study itself used
    decomposition plan: "8071914fd204beefeabd294fac7e3f1b00dceeba50c0372ffbd5498b2d136861"
    decomposition implementation: "e8a055f2f0ca0be65bc898caeadcef3f901c57b84fca6d323f6cbe50f44bc98d"
    shrinkage plan: "ca69f562c3a78e34ed5cb9997a1ac6816492bf5273cda4686a3a92a8fb22fd92"
