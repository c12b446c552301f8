# Written by `twowave lock`. These are the notebook's papermill parameters.
format_version: 1
seed: 20261002
resamples: 20000
plan_sha256: "d2d51bcc237d827f4307e0de16295bec1a5f9f983362a8105715aebf32a7eb0d"
input_sha256:
  params/data/counts.csv: "cbc936fd3eb5b9a48915ae96f9d6d0bd5524b07d28e0be72c51c47d1e885c2d2"
  params/data/source_form_audit.csv: "201bc1220bd384e77b71c1a50164e85592677202dfd9c0a5fd17b65eb01062b6"
  params/persistence/plan.yaml: "08dd9149042ced6607f30b2bef47a007b3bb404ecff27c368f9585111a0eb931"
history:
  superseded:
  - 57ef33d74a9f4386bf7eaf5de580a292518dab26386a9478a21fc4165b055b14
  settings:
    format_version: "1"
    name: '"decomposition"'
    title: '"Decomposition: does carrying the earlier length over help at all?"'
    question: '"Does adding everyone''s change to a person''s earlier word count forecast their next count better than ignoring the earlier count?"'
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
    rules.first_better: '"Under the fixed comparison, ignoring the earlier count forecasts better than carrying it over in full."'
    rules.second_better: '"Carrying the earlier count over in full helps to forecast the later one."'
    rules.not_separated: '"This analysis does not tell the skill of the raw and additive forecasts apart."'
    limits: '["It is not a preregistration or a fresh confirmation. The plan was written after earlier results on these same people, and after its case scores had been computed, though before any mean was.", "It concerns how much people write, not whether a forecast gets their future identity right, and it shows no cause.", "It does not generalise. The cohort is no probability sample and the folds overlap, so an interval shows only how the result depends on who is in it.", "It says nothing of the development or private test data, on which the method is never run.", "No secondary result can overturn the verdict.", "The source-form contrast repeats known evidence. It is not a new finding."]'
    primary contrast: '"raw − additive in crps"'
    secondary contrasts: '["additive − source_form in crps", "raw − additive in absolute_error", "unchanged − additive in absolute_error", "raw − additive in interval_score"]'
code_sha256:
  notebooks/2_decomposition.ipynb: "6ac97453f36eeea0a3abb9a66c27b09c7080671b9753d52c8b59a23f949f909a"
  lib/twowave/analysis/describe.py: "3971e74201f4d86fc9fb01e4633db2fb8d69a59a1e79158676724ba7d02e2fd2"
  lib/twowave/analysis/findings.py: "46cab25e97bebdb9972363c58cec20af56bd6efd39b655f71ae535a3ed6e21f6"
  lib/twowave/analysis/forecasting.py: "0527fd61ebf4ec6319f0192924553159bd6cf4aecc5877212700c83b6abc7d63"
  lib/twowave/analysis/run.py: "b54925251fc670236824958d5e493c12637c6931777e9b489a9ad85cc8d1024b"
  lib/twowave/core/arguments.py: "cbec4d25dc61840e2cd092836898f252053839d39bae776c7ad7d3ce1d709b12"
  lib/twowave/core/blocks.py: "e1c0070c75a0d3ab78fbf80bb187d4255d29b08f3522d60057716a9b796c1841"
  lib/twowave/core/bounds.py: "a94deb8251fa07af6c6b0796dd72894af16b0373615e099dedf3d67cd213b0c1"
  lib/twowave/core/cases.py: "8d216647d1e05e3553afaadb7c04dc494613ed85526e2e88f5f018cfcaf4d8a4"
  lib/twowave/core/evaluation.py: "b7c4cea8dc2d7145c7df605ddbb206bc7809e62741b0b15b5d76ee9ab694e05d"
  lib/twowave/core/fits/coefficients.py: "fcf235f3f35b94e71ea58fdf1c0fa4469c311122d7c35a87afbf8d8b6af30148"
  lib/twowave/core/fits/cumulative.py: "94e028f8feb84780c1917cf8a09cebbb87fbadb1d43ac7fcdae7a996db20c120"
  lib/twowave/core/fits/fixed_slope.py: "413b02c36345f3aef1fe7b8a786083723340f2166d6c5d1cd87319fec25ae50c"
  lib/twowave/core/fits/least_squares.py: "6853656b651b14e93af2809d92055a0aa7a3ac577b48075cf262606f9e64cfaa"
  lib/twowave/core/fits/one_slope.py: "1ffe0aca89eb3e3831c97e26f1bf497eea57aa6c68e90f2cb55dae9c42f3e3db"
  lib/twowave/core/fits/regression.py: "9367194284d890ed709948fde9b8ce1a54cecac683fe68ac17eee4a210d5a27a"
  lib/twowave/core/fits/scaled.py: "fbc4bc47cc840c5eb99880d0b2a0eab03035e0329667a23be65a961a3ec48572"
  lib/twowave/core/fits/shifted.py: "0fec180babdd6eb880b6b76da3e2e99c2fe1169c0d7e313c914b8123c1db9d1a"
  lib/twowave/core/fits/slopes.py: "dbf939719aff5a4c7b2d7a081eacb736977aaa9576e5898af5313aa48d0c6e02"
  lib/twowave/core/fits/spread.py: "4dd2decddc6dbd825edaba35b60d7dfb783e5d3c6ab63bbecc1e4167d4da60e8"
  lib/twowave/core/forecasts/__init__.py: "5b42e4b7ecefedb53bdd502aefafc9b7c404799c62b9c4ddf846a82f78201f1b"
  lib/twowave/core/forecasts/design.py: "8ef40588a57d12f42a8acfd38c090544ca495f374e0bd722c393fd17c322815d"
  lib/twowave/core/forecasts/estimator.py: "7853926a72e987f1881b93d64af4c7f45e21cddc8e2aa73f823b2bb19eecdb72"
  lib/twowave/core/forecasts/linear.py: "0aed27c8a63a119dcc574656981f62e505fbb54d7ff88a558f95b6c738b73e0d"
  lib/twowave/core/forecasts/ordinal.py: "de8f0a9e4803d7692f65ed7ba109c94e787ac3b763afe9018dff288e180e3926"
  lib/twowave/core/forecasts/unfitted.py: "f20c2ac2d3763219a677ba5e14fcbf19473c258097b91febd1368869b579e928"
  lib/twowave/core/intervals/bootstrap.py: "c54f36da4bfb1fcce0e7c394fbc2d17a71ec0b8d732c7b44332e539fb9d9ed81"
  lib/twowave/core/intervals/comparison.py: "37fbea9f35333aa5c6c588ec87e0733809189a1a671c163f687f5a17491d481e"
  lib/twowave/core/intervals/contrasts.py: "628fb4daeafbc64dab83c41a81276227b3d7399ea47b5815195b36aff6e80fec"
  lib/twowave/core/intervals/discrete.py: "9fb9a96de019e1e945d95443324f4c943e3112df89904235ac5631fe1167a4a1"
  lib/twowave/core/intervals/influence.py: "f535ebdd56cb3807df0750050421940833eb7c3f3524fe88e1047b0f0cdf6cfb"
  lib/twowave/core/intervals/refitting.py: "a1370e0ae44fd71b8c953abd3cccfee42f7975ddf0ac451cf2f72c86b1d5b24a"
  lib/twowave/core/intervals/resampling.py: "ef6eb77c44cb67372bf75af05206503ab336a541c5b9bc52ae963c9446db6f65"
  lib/twowave/core/library.py: "707928e2db8797fdd7c52eb22614e19f476e66b6feceb20c8021b8fc8332ac39"
  lib/twowave/core/prediction.py: "71e798b5467325f71e31842e826a2fad074135d549ed3ad7e67a029d66e571cb"
  lib/twowave/core/protocol.py: "f602aace4cef99a6354dd386f7f03a0da5d518eaa7b969547b0f36df60e3c97f"
  lib/twowave/core/scores.py: "c0bfca61628e7ca06ee31253419c54ece874c329ab117b847e41dbd5d0134419"
  lib/twowave/plans/plan.py: "64d63e058fe4c0c52f14a6c8dfeb2cfa7eece01adc55be9f8a8258be7f8ea6cc"
  lib/twowave/study/benchmark.py: "a33fdc28bda5ecb3d8eceb28ce8a4c9a5d2186892d4bae6af41a97f250d24e91"
  lib/twowave/study/inputs.py: "c9baa7d86895d83d500b0acc702220c8bddba2ac8b540d4a9681cac35d1cc779"
  lib/twowave/study/layouts.py: "b9e72b64ffaa508bc7110dc635fcd8993727612cccebe2760995b21e8d01914c"
  lib/twowave/study/source_form.py: "5b9591c60b6acc3392737836ec506b64463dbaed6ba77dd844acf7ff371d73c6"
  lib/twowave/study/start.py: "39a6d7db73fe2fb9c6bef6b94719283e9c0d1afa3c38e8d4b08931192296d1b4"
audit_sha256: "b9dec6d552f116ecef9344b4ae8762dbbd1ac1b458bc2fb296aed5295ec0aa8d"
figures_sha256: "6c0fe633c285ea15cb1c5555996e6a371fa296a063caf4b331a76d72e5626b76"
