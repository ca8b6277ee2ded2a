# The limits that several targets have. They are tried before a target's own.

limits:
  # Layouts.
  - operators: [bicubic_interp]
    when: is_channels_last
    targets: [paddle2onnx-2.1]
    fault: fails on channels-last tensors
    rewrite: resampled
  - operators: [
      conv2d, depthwise_conv2d, conv3d, conv2d_transpose, depthwise_conv2d_transpose, conv3d_transpose, pool2d, pool3d,
      batch_norm, batch_norm_, group_norm, pad3d, pixel_shuffle, linear_interp, bilinear_interp,
      bicubic_interp, trilinear_interp, nearest_interp,
    ]
    when: is_channels_last
    targets: &consumers [openvino, paddle2onnx-2.1]
    fault: refuses channels-last tensors, or takes them for channels-first
    rewrite: channels_first

  # Convolutions and pooling.
  - operators: [conv2d_transpose, depthwise_conv2d_transpose, conv3d_transpose]
    attributes: {padding_algorithm: SAME}
    targets: *consumers
    fault: gives another size for the padding SAME
  - operators: [conv2d_transpose, depthwise_conv2d_transpose, conv3d_transpose]
    when: pads_its_output
    targets: *consumers
    fault: ignores output_padding and output_size
    rewrite: cropped_afterwards
  - operators: [pool2d, pool3d]
    when: pads_a_whole_window
    targets: *consumers
    fault: gets a window wrong that holds only padding
    rewrite: padded_with_the_lowest_float
  - operators: [pool2d, pool3d]
    when: may_average_beyond_the_padding
    targets: *consumers
    fault: counts what lies beyond the padding in an average
    rewrite: padded_first
  - operators: [conv2d, depthwise_conv2d, conv3d]
    when: dilates_in_vain
    targets: *consumers
    fault: keeps the dilation with the padding SAME
    rewrite: undilated
  - operators: [conv2d, depthwise_conv2d]
    when: is_declared_empty
    targets: *consumers
    fault: takes no window that is larger than the image
  - operators: [pool2d]
    computed: [kernel_size]
    targets: *consumers
    fault: needs a constant window

  # Interpolation.
  - operators: [nearest_interp]
    when: does_not_repeat_evenly
    targets: *consumers
    fault: can pick other neighbours than Paddle
    rewrite: resampled
  - operators: [linear_interp, bilinear_interp, bicubic_interp, trilinear_interp]
    when: steps_inexactly_along_a_long_axis
    targets: *consumers
    fault: rounds the positions on a long axis otherwise
    rewrite: resampled
  - operators: [linear_interp, bilinear_interp, bicubic_interp, trilinear_interp]
    when: may_resize_to_one
    targets: *consumers
    fault: samples the middle where a computed size is 1
    rewrite: from_the_first_line
  - operators: [nearest_interp, linear_interp, bilinear_interp, bicubic_interp, trilinear_interp]
    when: has_a_size_and_a_scale
    targets: *consumers
    fault: samples by the size where Paddle goes by the scale
    rewrite: resampled

  # Layers and arithmetic.
  - operators: [batch_norm, batch_norm_]
    when: updates_its_statistics
    targets: *consumers
    fault: can take the stored statistics where Paddle takes those of the batch
    rewrite: batch_norm
  - operators: [max, min]
    dtypes: [float32, float64]
    targets: *consumers
    fault: passes over a NaN
    rewrite: passing_nan_on
    otherwise: nan-handling-changes
  - operators: [equal, not_equal]
    dtypes: [float32, float64]
    targets: *consumers
    fault: compares floats exactly
    otherwise: float-equality-changes
  - operators: [multiclass_nms3]
    targets: *consumers
    fault: orders boxes of equal score in its own way
    otherwise: tie-order-changes
  - operators: [round]
    unless: {decimals: 0}
    targets: ["2.6.2", openvino, paddle2onnx-2.1]
    fault: rounds only to whole numbers
    rewrite: rounded_to_whole
  - operators: [thresholded_relu]
    unless: {value: 0}
    targets: ["2.6.2", paddle2onnx-2.1]
    fault: gives only 0 below the threshold
    rewrite: thresholded_relu
  - operators: [softplus]
    unless: {beta: 1, threshold: 20}
    targets: *consumers
    fault: has only the usual beta and threshold
    rewrite: usual_softplus
  - operators: [clip]
    computed: [min, max]
    targets: *consumers
    fault: misreads bounds that are computed
    rewrite: between_its_bounds

  # Slices, indices and axes.
  - operators: [strided_slice]
    when: may_step_backwards
    targets: ["2.6.2", openvino]
    fault: reads the end of a backward slice in its own way
    rewrite: flipped_first
  - operators: [gather, concat, split, split_with_num, argmax, argmin, cumsum, sum, mean, max, min, prod, unsqueeze]
    computed: [axis]
    targets: *consumers
    fault: needs a constant axis
  - operators: [eye]
    computed: [num_rows, num_columns]
    targets: *consumers
    fault: needs constant sizes
  - operators: [unsqueeze]
    when: adds_no_axis
    targets: *consumers
    fault: needs an axis to add
    rewrite: unchanged
  - operators: [unsqueeze]
    when: adds_axes_out_of_order
    targets: *consumers
    fault: adds several axes in another order
    rewrite: axis_by_axis
  - operators: [squeeze]
    when: passes_over_an_axis
    targets: *consumers
    fault: picks other axes to squeeze
    rewrite: only_where_it_is_one
  - operators: [squeeze]
    when: leaves_the_rank_of_an_output_open
    targets: *consumers
    fault: has one rank for an output, where Paddle keeps an axis that is not 1
    otherwise: results-differ

  # Recurrent layers and detection.
  - operators: [yolo_box]
    unless: {iou_aware: false}
    targets: *consumers
    fault: fails on `iou_aware`
  - operators: [multiclass_nms3]
    when: counts_its_rows
    targets: *consumers
    fault: gets boxes that are counted by image wrong
  - operators: [rnn]
    when: has_lengths
    targets: *consumers
    fault: ignores the lengths of sequences
    rewrite: step_by_step
  - operators: [multiclass_nms3]
    when: suppresses_polygons
    targets: *consumers
    fault: takes only boxes of four coordinates
  - operators: [roi_align]
    when: may_take_several_images
    targets: *consumers
    fault: is right only for a batch of one
    rewrite: aligned_image_by_image

  # Dtypes.
  - operators: [where]
    dtypes: [bool]
    targets: ["2.6.2", paddle2onnx-2.1]
    fault: chooses no bools
    rewrite: chosen_by_logic
  - dtypes: [complex64, complex128]
    targets: *consumers
    fault: has no complex tensors
