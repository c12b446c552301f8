# Written by `twowave lock`. These are the notebook's papermill parameters.
format_version: 1
seed: 20261003
resamples: 20000
plan_sha256: "54a7e7cd96684d115468f819d9901badc27e50daff804903b1ee203252e60310"
input_sha256:
  params/decomposition/plan.yaml: "d2d51bcc237d827f4307e0de16295bec1a5f9f983362a8105715aebf32a7eb0d"
history:
  superseded:
  - 8861d9a47856b17a2cead7e4c8ca9b8771f6d7fe9fa474f2a5f3233fdbccd8a9
  settings:
    format_version: "1"
    name: '"shrinkage"'
    title: '"Shrinkage: does part of the earlier length carry over?"'
    question: '"If only a fitted share of a person''s earlier word count is carried over, does that forecast their next count better than ignoring the earlier count?"'
    labels.baseline: '"Length in 2024"'
    labels.followup: '"Length in 2025"'
    labels.unit: '"words"'
    floor: "0.0"
    scale: '"identity"'
    offset: "0.0"
    forecasts.raw: '"raw"'
    forecasts.additive: '"additive"'
    forecasts.linear: '"linear"'
    forecasts.source_form: '"source_form"'
    hold_out: '"case"'
    level: "0.8"
    interval: '"percentile"'
    confidence: "0.95"
    tie: "1e-12"
    seed: "20261003"
    resamples: "20000"
    rules.first_better: '"Ignoring the earlier count forecasts length better than carrying over a fitted share of it."'
    rules.second_better: '"Carrying over a fitted share of the earlier count forecasts length better than ignoring it."'
    rules.not_separated: '"This analysis cannot tell whether carrying over a fitted share of the earlier count is better or worse than ignoring it."'
    limits: '["It is not a preregistration or a fresh confirmation. The plan was written knowing the earlier results, and its comparison of raw with source form only completes them.", "Even a win for linear would show only that length is informative under this one rule. It would reveal no cause, and nothing of people''s words, meanings or future identity.", "It does not generalise. The cohort is no probability sample and the folds overlap, so an interval shows only how the result depends on who is in it.", "It says nothing of the development or private test data, and is no ground for running the method on them.", "No secondary result can overturn the verdict."]'
    primary contrast: '"raw − linear in crps"'
    secondary contrasts: '["additive − linear in crps", "source_form − linear in crps", "raw − source_form in crps", "raw − linear in absolute_error", "raw − linear in interval_score"]'
code_sha256:
  notebooks/3_shrinkage.ipynb: "ad347a60b6ca24b0dae75d0cf0fc542af8ad4f6ee49a5c9f23a89cf676198e6f"
  notebooks/2_decomposition.ipynb: "fbac2c4a63be65cfe14a26250a21acb1f4b1ae556ab376b046a127894e6fd1b9"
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
predecessor_audit_sha256: "b9dec6d552f116ecef9344b4ae8762dbbd1ac1b458bc2fb296aed5295ec0aa8d"
audit_sha256: "574694ac2c15bf9cd53ca44101f265457553cdcc30b7ca309d5bb64e2ff2417a"
figures_sha256: "80cb34d2373423e15ba8eef643a77fc36a25e957dbdc8d89052c58036d8d23f9"
