<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="pirfleet.convert" tests="7" failures="5" errors="0">
<testsuite name="pirfleet.convert" tests="7" failures="5" errors="0" skipped="0">
<testcase classname="pirfleet.convert" name="antialias/inference.json" />
<testcase classname="pirfleet.convert" name="cnn/inference.json"><failure type="predictor-leaky-relu-crashes" message="The default CPU predictor of Paddle 3.3 segfaults when it fuses this leaky_relu into the operator before it.">warning[predictor-leaky-relu-crashes] pd_op.leaky_relu in /LeakyReLU/: The default CPU predictor of Paddle 3.3 segfaults when it fuses this leaky_relu into the operator before it.
  Call `config.disable_mkldnn()`, or serve the model with 3.2.2 (`--to 3.2`).</failure></testcase>
<testcase classname="pirfleet.convert" name="cut/inference.json"><failure type="weights-cut-short" message="the weights are cut short at byte 0, in parameter batch_norm2d_0.b_0">error[weights-cut-short] the weights are cut short at byte 0, in parameter batch_norm2d_0.b_0
  Restore the file from its source, or export the model again.</failure></testcase>
<testcase classname="pirfleet.convert" name="float16/inference.json"><failure type="not-exact" message="outputs may differ at pd_op.cast">error[not-exact] outputs may differ at pd_op.cast
  The oldest release that it can reach is 3.0.0; it can reach 3.0.0 to 3.1.1. Read the warnings beside this one; drop `--exact` to accept them.
warning[results-differ] pd_op.cast: on a CPU, float16 results can differ by one step across 3.2.0
  Compare the outputs on your own data. `--exact` refuses such models.</failure></testcase>
<testcase classname="pirfleet.convert" name="mlp/inference.json" />
<testcase classname="pirfleet.convert" name="new-cnn/inference.json"><failure type="predictor-leaky-relu-crashes" message="The default CPU predictor of Paddle 3.3 segfaults when it fuses this leaky_relu into the operator before it.">warning[predictor-leaky-relu-crashes] pd_op.leaky_relu in /LeakyReLU/: The default CPU predictor of Paddle 3.3 segfaults when it fuses this leaky_relu into the operator before it.
  Call `config.disable_mkldnn()`, or serve the model with 3.2.2 (`--to 3.2`).</failure></testcase>
<testcase classname="pirfleet.convert" name="resize/inference.json"><failure type="predictor-interpolation-fails" message="The default CPU predictor of Paddle 3.3 fails on this interpolation; the executor runs it.">warning[predictor-interpolation-fails] pd_op.bilinear_interp: The default CPU predictor of Paddle 3.3 fails on this interpolation; the executor runs it.
  Call `config.disable_mkldnn()`, or serve the model with 3.2.2 (`--to 3.2`).</failure></testcase>
</testsuite>
</testsuites>
