<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="pirfleet.audit" tests="7" failures="5" errors="0">
<testsuite name="pirfleet.audit" tests="7" failures="5" errors="0" skipped="0">
<testcase classname="pirfleet.audit" name="antialias/inference.json" />
<testcase classname="pirfleet.audit" name="cnn/inference.json"><failure type="predictor-leaky-relu-crashes" message="The default CPU predictor of Paddle 3.3 segfaults when it fuses this leaky_relu into the operator before it.">warning[predictor-leaky-relu-crashes] pd_op.leaky_relu in /LeakyReLU/: The default CPU predictor of Paddle 3.3 segfaults when it fuses this leaky_relu into the operator before it.
  Call `config.disable_mkldnn()`, or serve the model with 3.2.2 (`--to 3.2`).</failure></testcase>
<testcase classname="pirfleet.audit" name="cut/inference.json"><failure type="weights-cut-short" message="the weights are cut short at byte 0, in parameter batch_norm2d_0.b_0">error[weights-cut-short] the weights are cut short at byte 0, in parameter batch_norm2d_0.b_0
  Restore the file from its source, or export the model again.
warning[predictor-leaky-relu-crashes] pd_op.leaky_relu in /LeakyReLU/: The default CPU predictor of Paddle 3.3 segfaults when it fuses this leaky_relu into the operator before it.
  Call `config.disable_mkldnn()`, or serve the model with 3.2.2 (`--to 3.2`).</failure></testcase>
<testcase classname="pirfleet.audit" name="float16/inference.json"><failure type="results-differ" message="on a CPU, float16 results can differ by one step across 3.2.0">warning[results-differ] pd_op.cast: on a CPU, float16 results can differ by one step across 3.2.0
  Compare the outputs on your own data. `--exact` refuses such models.</failure></testcase>
<testcase classname="pirfleet.audit" name="mlp/inference.json" />
<testcase classname="pirfleet.audit" name="new-cnn/inference.json"><failure type="needs-conversion" message="attribute negative_slope is f64; Paddle 3.0.0, 3.2.2 expects f32">warning[needs-conversion] pd_op.leaky_relu in /LeakyReLU/: attribute negative_slope is f64; Paddle 3.0.0, 3.2.2 expects f32
  Run `pirfleet convert INPUT OUTPUT --to RELEASE` for the release that loads the model.
warning[needs-conversion] pd_op.pool2d in /MaxPool2D/: attribute strides is i64[]; Paddle 3.0.0 expects i32[]
  Run `pirfleet convert INPUT OUTPUT --to RELEASE` for the release that loads the model.
warning[needs-conversion] pd_op.pool2d in /AdaptiveAvgPool2D/: attribute strides is i64[]; Paddle 3.0.0 expects i32[]
  Run `pirfleet convert INPUT OUTPUT --to RELEASE` for the release that loads the model.
warning[predictor-leaky-relu-crashes] pd_op.leaky_relu in /LeakyReLU/: The default CPU predictor of Paddle 3.3 segfaults when it fuses this leaky_relu into the operator before it.
  Call `config.disable_mkldnn()`, or serve the model with 3.2.2 (`--to 3.2`).</failure></testcase>
<testcase classname="pirfleet.audit" name="resize/inference.json"><failure type="needs-conversion" message="attribute scale is f64[]; Paddle 3.0.0, 3.2.2 expects f32[]">warning[needs-conversion] pd_op.bilinear_interp: attribute scale is f64[]; Paddle 3.0.0, 3.2.2 expects f32[]
  Run `pirfleet convert INPUT OUTPUT --to RELEASE` for the release that loads the model.
warning[size-may-differ] pd_op.bilinear_interp: a size is dynamic, and float32 does not hold the scale 0.7
  Export with static spatial sizes or with `size=` in place of `scale_factor=`, or test the sizes you use.
warning[size-may-differ] pd_op.bilinear_interp: a size is dynamic, and float32 does not hold the scale 1.3
  Export with static spatial sizes or with `size=` in place of `scale_factor=`, or test the sizes you use.
warning[predictor-interpolation-fails] pd_op.bilinear_interp: The default CPU predictor of Paddle 3.3 fails on this interpolation; the executor runs it.
  Call `config.disable_mkldnn()`, or serve the model with 3.2.2 (`--to 3.2`).</failure></testcase>
</testsuite>
</testsuites>
