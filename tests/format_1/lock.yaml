# Written by `twowave lock`. These are the notebook's papermill parameters.
format_version: 1
seed: 1
resamples: 20000
plan_sha256: "214316022d724e79b01fdf79016f7da4a5a932f3586d10bcf313b8169cc13402"
input_sha256:
  data.csv: "bc37c277233ffa0b251c1edf388608c5cfc6908799c4b9a518ddd7f9d5ccfaae"
locked_with: "0.0.1"
