# Written by `twowave lock`. These are the notebook's papermill parameters.
format_version: 1
seed: 20261002
resamples: 20000
plan_sha256: "08dd9149042ced6607f30b2bef47a007b3bb404ecff27c368f9585111a0eb931"
input_sha256:
  params/data/counts.csv: "cbc936fd3eb5b9a48915ae96f9d6d0bd5524b07d28e0be72c51c47d1e885c2d2"
  params/data/source_form_audit.csv: "201bc1220bd384e77b71c1a50164e85592677202dfd9c0a5fd17b65eb01062b6"
history:
  superseded:
  - 8996bb86b2a20eb0a5d911adad0a178e322bc32fccd3af357919a3868a1c5da2
  settings:
    format_version: "1"
    name: '"persistence"'
    title: '"Persistence: does the form of a text add to its length?"'
    question: '"To forecast how many words someone writes next year, is it better to lean on people with similar counts of words and lines than to add everyone''s change to their earlier count?"'
    labels.baseline: '"Length in 2024"'
    labels.followup: '"Length in 2025"'
    labels.unit: '"words"'
    floor: "0.0"
    scale: '"identity"'
    offset: "0.0"
    forecasts.raw: '"raw"'
    forecasts.additive: '"additive"'
    forecasts.source_form: '"source_form"'
    forecasts.unchanged: '"unchanged"'
    hold_out: '"case"'
    level: "0.8"
    interval: '"percentile"'
    confidence: "0.95"
    tie: "1e-12"
    seed: "20261002"
    resamples: "20000"
    rules.first_better: '"Under the fixed comparison, simply carrying the earlier count over beats leaning on people with similar counts."'
    rules.second_better: '"Leaning on people with similar counts improves on simply carrying the earlier count over."'
    rules.not_separated: '"This analysis does not tell the skill of the additive and source-form forecasts apart."'
    limits: '["It is not a preregistration or a fresh confirmation. The plan was written after earlier results on these same people.", "It concerns how much people write, not whether a forecast gets their future identity right, and it shows no cause.", "It does not generalise. The cohort is no probability sample and the folds overlap, so an interval shows only how the result depends on who is in it.", "It says nothing of the development or private test data, on which the method is never run.", "No secondary result can overturn the verdict."]'
    amendments: '[{"reason": "This plan cannot pass as written. One of its checks requires raw CRPS to match an inherited column that, despite its name, holds additive CRPS. The study stopped there. We check that column against what it holds, change nothing else, and carry the plan out.", "inherited_column_holds": "additive"}]'
    primary contrast: '"additive − source_form in crps"'
    secondary contrasts: '["raw − additive in crps", "raw − additive in absolute_error", "unchanged − additive in absolute_error", "raw − additive in interval_score"]'
code_sha256:
  notebooks/1_persistence.ipynb: "57f4e3987eb603ac9101eb8ea2703aadf01604ff43cff9a13b09966564bd2fa5"
  lib/twowave/analysis/describe.py: "945cf7adcacca59aa1ff4e70f8138fb78c94bfac290837ee303f2bd418da3e10"
  lib/twowave/analysis/findings.py: "6ad0e09bb2d13c25eeec369bc86cb9c1a50c3d451c9d56b8a1a6f9978d8f87c4"
  lib/twowave/analysis/forecasting.py: "09734976475aee29e971949d3a7b404620a04d4c9dc504d13aeb641ae3db27eb"
  lib/twowave/analysis/run.py: "97ab5c75d10dbe068e7fa4aca1e9a913711df8c9883122ca9b91bf4f5f6a647f"
  lib/twowave/core/arguments.py: "3e975dbd514986fbc1cd0cd4f3e692ad20cb0ffc497268c44cdea929cba4edf1"
  lib/twowave/core/blocks.py: "423da1ae17fb6c3be89f46b8ae7e2cf19a10d700f2c59065e109ba303142de0b"
  lib/twowave/core/bounds.py: "709e93a813eb16865c58ce50790435dc2a8f6f5ec4315ea121892cc34c08eb36"
  lib/twowave/core/cases.py: "a932ed9f7ebeab4ee0e5372c6b031c13fd48bf199c65a5f33a90715a8da63116"
  lib/twowave/core/evaluation.py: "fb176191431f819154b19fa30ac4be4b7007bf49e32e2609739145e16165e047"
  lib/twowave/core/fits/cumulative.py: "3d72193e5299eca1e16848caf25065937d1b4b62f79723ccfca50981df8d9d53"
  lib/twowave/core/fits/least_squares.py: "d36bfc14d02f2f5d2214d26573752fb8c0deb848409ffbdea1d79e5393fa4489"
  lib/twowave/core/fits/one_slope.py: "de2857cb8d7592d83c9d404d9812fca3081c907ebbb59f165162a18e45f8bb80"
  lib/twowave/core/fits/regression.py: "c103b6d67343303ecad9952c1b2f06dd032680621543a40571a70510aeb5d715"
  lib/twowave/core/fits/shifted.py: "4641ba68b9df61311f787c91afd6d6886eb596c2c44ad7e2712f913c1e73f6a7"
  lib/twowave/core/fits/slopes.py: "4bddccaf6b232113e4191c4d3a581b48be63a6f10b7969402d73681a8d7ae6da"
  lib/twowave/core/fits/spread.py: "2e1045c8682cbd65e52276a808bcaee7271243253f0b9183ca92ab9a3502b050"
  lib/twowave/core/forecasts/__init__.py: "43557289fb6aa75207a957d20bc51a895a9d12be017da21044865a3f3e62cba8"
  lib/twowave/core/forecasts/design.py: "8ef40588a57d12f42a8acfd38c090544ca495f374e0bd722c393fd17c322815d"
  lib/twowave/core/forecasts/linear.py: "f70673b8080014cf3fd487361ffce9d6b4fe7bf2b7a3f30995cf33c9a51d3958"
  lib/twowave/core/forecasts/ordinal.py: "29ad66f9c6f8af2208917cc0712e5fd53dd126efe0a069a93c562c07a9b26000"
  lib/twowave/core/forecasts/supplied.py: "b9b410aa614f49ddd8542e8c04af8e6495472b461c2397869b8f18c1513d71be"
  lib/twowave/core/intervals/bootstrap.py: "6cdb5921cece518f48988f94968918a25373a653dcb3b9ddb5bceca4a467ca7d"
  lib/twowave/core/intervals/comparison.py: "12e62e5935821f754d132b20e7ab38542dfe8da948a3afbf68031e421bbf6157"
  lib/twowave/core/intervals/contrasts.py: "9d23b1942931fe8a10d2bec667472e255519e7991b7d6601ef25c77fcd98fa54"
  lib/twowave/core/intervals/discrete.py: "e545495e6097f3f2c44c3d1a45d9e20d4c5aeb63fc587318043bc8c33a695333"
  lib/twowave/core/intervals/refitting.py: "0c226e1d3c539743194630016ad7cc3b4e5f26d743f27d9fe0d4e36e1aa6a9bb"
  lib/twowave/core/intervals/resampling.py: "7373e456920077e946e000652ca703144f9e2bd71672e5c95d329414dc72395a"
  lib/twowave/core/library.py: "36e43e3ad9eed9ea458bdb43c47aa170ec958a6e8244c107131ec79d9ccd4cc1"
  lib/twowave/core/protocol.py: "e9c9f96b80ec844e0891d38838e4359ba602a2e28bcba289a3400ce48afe9c07"
  lib/twowave/core/scores.py: "19b8b9afea3447644296beac260ba074198e4fd201a09551df4faf4b69cfb50c"
  lib/twowave/plans/plan.py: "1dedc5c853a93d9f84d006427df454725de1f84e7ab01b3fc4cd4aa00ad03b54"
  lib/twowave/study/benchmark.py: "c41157df238b492269b4ccd713e20273d0915406bf947a94eadb40ddf32728b6"
  lib/twowave/study/inputs.py: "a648c6dbf0d018e684d66df3de347e28acc61fe096e83559d51e434d0fa13d15"
  lib/twowave/study/layouts.py: "b0bb58c26808f214a286f6eb9b19ec04eaf420c95711ccacb859e275b7df05e5"
  lib/twowave/study/start.py: "41efb610f9b70db5a7f33500f69006f17f3a03b72f0c835e554e6f93b1c6dc8f"
audit_sha256: "b9dec6d552f116ecef9344b4ae8762dbbd1ac1b458bc2fb296aed5295ec0aa8d"
figures_sha256: "73089b8b6cec5eafaf7df000ff58d489038b9fb83f4c84b5e140c18d45a1f46b"
