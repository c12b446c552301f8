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
  lib/twowave/analysis/findings.py: "3e0faa461b40a894016cba436a667830e516c4f327386764e7c1f54c5ce4a230"
  lib/twowave/analysis/forecasting.py: "09734976475aee29e971949d3a7b404620a04d4c9dc504d13aeb641ae3db27eb"
  lib/twowave/analysis/run.py: "638f3c669bb9967e42689e095418554715f4f8591b6981874d1ebf15545d9001"
  lib/twowave/core/arguments.py: "eaeadda89777d900eed4b943a563e60c93caaf3b77e8ba411f96771ddb529083"
  lib/twowave/core/blocks.py: "a227c2ae5c93fe6eeb47bd85d961d90d96e5413ddfafe0a59e082981d95b634f"
  lib/twowave/core/bounds.py: "5a7b3a0fdd46a9f72129a3b25ab7be54e0ac75149580ccbc1416449dc69e34ff"
  lib/twowave/core/cases.py: "d6e8642fd2bfc53f5a1290761847f956b78d366d56684d8c54c60263936cafb9"
  lib/twowave/core/evaluation.py: "f3c912bfd87f9057ef087a6ae9546523009a18d185bdc42e83f852370025a827"
  lib/twowave/core/fits/cumulative.py: "94e028f8feb84780c1917cf8a09cebbb87fbadb1d43ac7fcdae7a996db20c120"
  lib/twowave/core/fits/least_squares.py: "6853656b651b14e93af2809d92055a0aa7a3ac577b48075cf262606f9e64cfaa"
  lib/twowave/core/fits/one_slope.py: "de2857cb8d7592d83c9d404d9812fca3081c907ebbb59f165162a18e45f8bb80"
  lib/twowave/core/fits/regression.py: "ef15ac773928015529d93d9cb60a0e5845ffd0aa38b49c9428e4164ae0620ecc"
  lib/twowave/core/fits/shifted.py: "4641ba68b9df61311f787c91afd6d6886eb596c2c44ad7e2712f913c1e73f6a7"
  lib/twowave/core/fits/slopes.py: "4bddccaf6b232113e4191c4d3a581b48be63a6f10b7969402d73681a8d7ae6da"
  lib/twowave/core/fits/spread.py: "2e1045c8682cbd65e52276a808bcaee7271243253f0b9183ca92ab9a3502b050"
  lib/twowave/core/forecasts/__init__.py: "43557289fb6aa75207a957d20bc51a895a9d12be017da21044865a3f3e62cba8"
  lib/twowave/core/forecasts/design.py: "8ef40588a57d12f42a8acfd38c090544ca495f374e0bd722c393fd17c322815d"
  lib/twowave/core/forecasts/linear.py: "3eb32fdecab8dd52887dfbc7f6efbc18c19dddcaef02f238c0ccc8d07600cedc"
  lib/twowave/core/forecasts/ordinal.py: "1997d95a36b53a09193ae5399f062ea326783dc3750caad0d89f2742d5cff842"
  lib/twowave/core/forecasts/supplied.py: "c21a4358b0388f016090829284e4a9946c4fdbdcff93bf73fb2d91e7f07f1714"
  lib/twowave/core/intervals/bootstrap.py: "6cdb5921cece518f48988f94968918a25373a653dcb3b9ddb5bceca4a467ca7d"
  lib/twowave/core/intervals/comparison.py: "12e62e5935821f754d132b20e7ab38542dfe8da948a3afbf68031e421bbf6157"
  lib/twowave/core/intervals/contrasts.py: "9b2da8a8ab8f104e59d080c3ac959444412ba6cb945e94703aa4aa8db9b5f7b7"
  lib/twowave/core/intervals/discrete.py: "906f046b22dc221ee905cf883cc4aab2fe314e291d44c391dec0bb9072a4136e"
  lib/twowave/core/intervals/refitting.py: "cd17574d188bb445178369de45045e70809a50ac653e10510b64ab26171a138b"
  lib/twowave/core/intervals/resampling.py: "7373e456920077e946e000652ca703144f9e2bd71672e5c95d329414dc72395a"
  lib/twowave/core/library.py: "36e43e3ad9eed9ea458bdb43c47aa170ec958a6e8244c107131ec79d9ccd4cc1"
  lib/twowave/core/protocol.py: "55285b8f73113dd95d5584a70fd8b831358a13c73a253387909e4b67f6095a49"
  lib/twowave/core/scores.py: "08610a86c18dbc5132863112df330d378ef74c0c846a86e60ebf5e5852b1a01b"
  lib/twowave/plans/plan.py: "d6e9baf627eb2e6e2de890cb9f5b7207f8bbba665d5f95efd4f20ba28a10f8e1"
  lib/twowave/study/benchmark.py: "c41157df238b492269b4ccd713e20273d0915406bf947a94eadb40ddf32728b6"
  lib/twowave/study/inputs.py: "91244a9cc8d589811f1462cf1f1916c328c292557192c36e1706a37b8f46963b"
  lib/twowave/study/layouts.py: "b0bb58c26808f214a286f6eb9b19ec04eaf420c95711ccacb859e275b7df05e5"
  lib/twowave/study/start.py: "41efb610f9b70db5a7f33500f69006f17f3a03b72f0c835e554e6f93b1c6dc8f"
audit_sha256: "b9dec6d552f116ecef9344b4ae8762dbbd1ac1b458bc2fb296aed5295ec0aa8d"
figures_sha256: "73089b8b6cec5eafaf7df000ff58d489038b9fb83f4c84b5e140c18d45a1f46b"
