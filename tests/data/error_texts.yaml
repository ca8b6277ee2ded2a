# What real programs printed, without their Python tracebacks, and with the ends of their C++ ones.
#   causes   the first that `explain` must give, in this order
#   says     what its answer must mention

- case: a .pdmodel in load_inference_model
  by: Paddle 3.3.1 (3.0.0 alike), load_inference_model
  text: 'RuntimeError: [json.exception.parse_error.101] parse error at line 1, column 1: attempting to parse an
    empty input; check that your input string or stream contains the expected JSON'
  causes: [legacy-model, model-not-found, empty-file]
  says: [FLAGS_enable_pir_api=0, predictor, writes the .json]

- case: a .pdmodel in jit.load
  by: Paddle 3.3.1 (3.0.0 alike), jit.load
  text: 'ValueError: The ``path`` (model/inference) to load model not exists. Please make sure that *.pdmodel(json)
    exists or don''t using ``skip_forward=True`` to jit.save.'
  causes: [legacy-model]
  says: [FLAGS_enable_pir_api=0, pirfleet convert]

- case: a .json named where there is a .pdmodel
  by: Paddle 3.3.1, Config(program, weights)
  text: 'RuntimeError: (NotFound) Cannot open file model/inference.json, please confirm whether the file is normal.
    [Hint: Expected paddle::inference::IsFileExists(prog_file_) == true, but received paddle::inference::IsFileExists(prog_file_):0
    != true:1.] (at /paddle/paddle/fluid/inference/api/analysis_config.cc:112)'
  causes: [legacy-model]
  says: [pass the .pdmodel]

- case: a .json in Paddle 2's predictor
  by: Paddle 2.6.2, predictor
  text: 'paddle::framework::NaiveExecutor::CreateVariables(paddle::framework::ProgramDesc const&, int, bool, paddle::framework::Scope*)
    ---------------------- Error Message Summary: ---------------------- FatalError: `Segmentation fault` is detected
    by the operating system.'
  causes: [predictor-wrong-extension, needs-conversion]
  says: [under any name, --to 2.6]

- case: a .json from memory
  by: Paddle 3.3.1, Config.set_model_buffer with a sound .json
  text: 'paddle::framework::NaiveExecutor::CreateVariables(paddle::framework::ProgramDesc const&, int, bool, paddle::framework::Scope*)
    ---------------------- Error Message Summary: ---------------------- FatalError: `Segmentation fault` is detected
    by the operating system.'
  causes: [predictor-wrong-extension, needs-conversion, a .json program from memory]
  says: [Give the predictor a path]

- case: a checkpoint as the weights
  by: Paddle 3.3.1, predictor
  text: 'ValueError: (InvalidArgument) Deserialize to tensor failed, maybe the loaded file is not a paddle model(expected
    file format: 0, but 1033176192 found). [Hint: Expected version == 0U, but received version:1033176192 != 0U:0.]
    (at /paddle/paddle/phi/core/framework/dense_tensor_serialize.cc:103)'
  causes: [weights-mismatch]
  says: [.pdparams]

- case: an LFS pointer as the program
  by: Paddle 3.3.1, predictor
  text: 'RuntimeError: [json.exception.parse_error.101] parse error at line 1, column 1: syntax error while parsing
    value - invalid literal; last read: ''v'''
  causes: [lfs-pointer]

- case: only a checkpoint, in load_inference_model
  by: Paddle 3.3.1, load_inference_model
  text: 'RuntimeError: (Unavailable) Load operator fail to open file model/inference.pdiparams, please check whether
    the model file is complete or damaged. [Hint: Expected static_cast<bool>(fin) == true, but received static_cast<bool>(fin):0
    != true:1.] (at /paddle/paddle/fluid/pir/serialize_deserialize/src/save_load_parameters.cc:192)'
  causes: [weights-missing, predictor-no-parameters]

- case: only a checkpoint, in jit.load
  by: Paddle 3.3.1, jit.load
  text: 'KeyError: ''conv2d_0.b_0'''
  causes: [weights-missing]

- case: a release candidate's mean
  by: Paddle 3.3.1 (3.0.0 alike), predictor
  text: 'ValueError: (InvalidArgument) The size of inputs must be equal to 2. [Hint: Expected input_size == 2, but
    received input_size:1 != 2:2.] (at /paddle/build/paddle/fluid/pir/dialect/operator/ir/pd_op3.cc:15568)'
  causes: [operand-count]
  says: [release candidate of 3.0.0 saved, pirfleet convert]

- case: a mean for a release candidate
  by: Paddle 3.0.0rc1 (3.0.0b2 alike), predictor
  text: 'ValueError: (InvalidArgument) The size of inputs must be equal to 1. [Hint: Expected input_size == 1, but
    received input_size:2 != 1:1.] (at /paddle/build/paddle/fluid/pir/dialect/operator/ir/pd_op3.cc:16510)'
  causes: [operand-count]
  says: [installed Paddle is probably a beta, Install Paddle 3.0.0 or later]

- case: a sound model in a release candidate's predictor
  by: Paddle 3.0.0rc1, default CPU predictor, on its own export too
  text: 'RuntimeError: (PreconditionNotMet) op [] kernel output args (0) defs should equal op outputs (1) [Hint:
    Expected op_item->num_results() == output_defs.size(), but received op_item->num_results():1 != output_defs.size():0.]
    (at /paddle/paddle/fluid/pir/transforms/pd_op_to_kernel_pass.cc:2477)'
  causes: [a release candidate of Paddle]
  says: [Install Paddle 3.0.0 or later, disable_mkldnn]

- case: masked_fill in 3.0.0
  by: Paddle 3.0.0, predictor
  text: 'RuntimeError: (PreconditionNotMet) op [] kernel output args (0) defs should equal op outputs (1) [Hint:
    Expected op_item->num_results() == output_defs.size(), but received op_item->num_results():1 != output_defs.size():0.]
    (at /paddle/paddle/fluid/pir/transforms/pd_op_to_kernel_pass.cc:2517)'
  causes: [missing-operator]
  says: [--to 3.0.0]

- case: a layer norm from after 3.3.1
  by: Paddle 3.3.1, predictor
  text: 'ValueError: (InvalidArgument) Type of attribute: epsilon is not pir::FloatAttribute. [Hint: Expected attributes.at("epsilon").isa<pir::FloatAttribute>()
    == true, but received attributes.at("epsilon").isa<pir::FloatAttribute>():0 != true:1.] (at /paddle/build/paddle/fluid/pir/dialect/operator/ir/pd_op3.cc:1450)'
  causes: [wrong-attribute-type]
  says: [newer than 3.3.1]

- case: a 3.3 interpolation in paddle2onnx
  by: paddle2onnx 2.1.0
  text: 'Failed to convert PaddlePaddle model: (Unimplemented) the 0th elementwise MUST be ir::FloatAttribute [Hint:
    Expected array_list[0].isa<::pir::FloatAttribute>() == true, but received array_list[0].isa<::pir::FloatAttribute>():0
    != true:1.]'
  causes: [wrong-attribute-type]
  says: [export of 3.3, --to paddle2onnx-2.1]

- case: an operator that paddle2onnx lacks
  by: paddle2onnx 2.1.0
  text: '[ERROR][Paddle2ONNX] Due to the unsupported operators, the conversion is aborted.'
  causes: [unsupported-operator]
  says: [pirfleet audit, --to paddle2onnx-2.1]

- case: a .json in paddle2onnx 1
  by: paddle2onnx 1.3.1
  text: '[Paddle2ONNX] Failed to parse paddlepaddle model from read content. [Paddle2ONNX] Failed to load program
    of PaddlePaddle model. [Paddle2ONNX] Paddle model parsing failed.'
  causes: [needs-conversion]
  says: [1.x reads only a .pdmodel, Install paddle2onnx 2.1]

- case: a .pdmodel in RapidOCR
  by: 'Reported, not reproduced: RapidOCR'
  text: inference.json does not exists
  causes: [legacy-model, model-not-found]

- case: an inference.yml without a name
  by: 'Reported, not reproduced: PaddleOCR'
  text: 'KeyError: ''Global'''
  causes: [config-without-model-name]
  says: [Global.model_name]

- case: pooling from 3.3 in 3.0.0
  by: Paddle 3.0.0
  text: 'ValueError: (InvalidArgument) Type of attribute: strides is not right. [Hint: Expected attributes.at("strides").dyn_cast<pir::ArrayAttribute>().at(i).isa<pir::Int32Attribute>()
    == true, but received attributes.at("strides").dyn_cast<pir::ArrayAttribute>().at(i).isa<pir::Int32Attribute>():0
    != true:1.] (at /paddle/build/paddle/fluid/pir/dialect/operator/ir/pd_op3.cc:29084)'
  causes: [wrong-attribute-type]
  says: [--to 3.0.0]

- case: the same, in the executor
  by: Paddle 3.0.0
  text: 'NotImplementedError: (Unimplemented) the 0th elementwise MUST be pir::Int32Attribute [Hint: Expected array_list[0].isa<pir::Int32Attribute>()
    == true, but received array_list[0].isa<pir::Int32Attribute>():0 != true:1.] (at /paddle/paddle/fluid/framework/new_executor/pir_adaptor/pir_adaptor_util.h:348)'
  causes: [wrong-attribute-type]

- case: a wider attribute crashes the executor
  by: Paddle 3.0.0
  text: '5 void paddle::framework::BuildPhiContext<phi::InferMetaContext, phi::MetaTensor, phi::MetaTensor, paddle::s
    6 pir::Int32Attribute::data FatalError: `Segmentation fault` is detected by the operating system.'
  causes: [wrong-attribute-type]

- case: leaky_relu from 3.3 in 3.0.0
  by: Paddle 3.0.0
  text: '5 void paddle::framework::BuildPhiContext<phi::KernelContext, phi::TensorBase const*, phi::TensorBase*,
    padd 6 pir::FloatAttribute::data FatalError: `Segmentation fault` is detected by the operating system.'
  causes: [wrong-attribute-type]

- case: a list of doubles in 3.0.0
  by: Paddle 3.0.0
  text: 'NotImplementedError: (Unimplemented) attr type not support [pir::ArrayAttribute<pir::FloatAttribute>] (at
    /paddle/paddle/fluid/framework/new_executor/pir_adaptor/pir_adaptor_util.h:370)'
  causes: [wrong-attribute-type]

- case: a list of floats in 3.3
  by: Paddle 3.3.1
  text: 'NotImplementedError: (Unimplemented) attr type not support [pir::ArrayAttribute<pir::DoubleAttribute>]
    (at /paddle/paddle/fluid/framework/new_executor/pir_adaptor/pir_adaptor_util.h:388)'
  causes: [wrong-attribute-type]

- case: a list of int32 in 3.3
  by: Paddle 3.3.1
  text: 'RuntimeError: (PreconditionNotMet) Element in array list MUST be pir::Int64Attribute [Hint: Expected array_list[0].isa<pir::Int64Attribute>()
    == true, but received array_list[0].isa<pir::Int64Attribute>():0 != true:1.] (at /paddle/paddle/fluid/framework/new_executor/pir_adaptor/pir_adaptor_util.h:398)'
  causes: [wrong-attribute-type]

- case: an interpolation in 3.3's predictor
  by: Paddle 3.3.1
  text: 'NotImplementedError: (Unimplemented) ConvertPirAttribute2RuntimeAttribute not support [pir::ArrayAttribute<pir::DoubleAttribute>]
    (at /paddle/paddle/fluid/framework/new_executor/instruction/onednn/onednn_instruction.cc:116)'
  causes: [predictor-interpolation-fails]

- case: a dtype without a kernel
  by: Paddle 3.0.0
  text: 'RuntimeError: (PreconditionNotMet) op [pd_op.tile] kernel output args (0) defs should equal op outputs
    (1) [Hint: Expected op_item->num_results() == output_defs.size(), but received op_item->num_results():1 != output_defs.size():0.]
    (at /paddle/paddle/fluid/pir/transforms/pd_op_to_kernel_pass.cc:2517)'
  causes: [no-kernel]
  says: [pirfleet convert]

- case: an operand too many
  by: Paddle 3.0.0
  text: 'IndexError: (OutOfRange) Input index [5] large than op input size [5] [Hint: Expected index < InputInfo().size(),
    but received index:5 >= InputInfo().size():5.] (at /paddle/paddle/fluid/pir/dialect/operator/utils/op_yaml_info_parser.cc:28)'
  causes: [operand-count]

- case: an operand too few
  by: Paddle 3.3.1
  text: 'RuntimeError: (PreconditionNotMet) The op operand index [5] must less than operands size[5]. [Hint: Expected
    index < num_operands_, but received index:5 >= num_operands_:5.] (at /paddle/paddle/pir/src/core/operation.cc:420)'
  causes: [operand-count]

- case: a release candidate's mean, in the executor
  by: Paddle 3.3.1
  text: 'RuntimeError: (PreconditionNotMet) The op operand index [1] must less than operands size[1]. [Hint: Expected
    index < num_operands_, but received index:1 >= num_operands_:1.] (at /paddle/paddle/pir/src/core/operation.cc:420)'
  causes: [operand-count]
  says: [release candidate of 3.0.0 saved]

- case: a mean for a release candidate's executor
  by: Paddle 3.0.0rc1
  text: 'IndexError: (OutOfRange) Input index [1] large than op input size [1] [Hint: Expected index < InputInfo().size(),
    but received index:1 >= InputInfo().size():1.] (at /paddle/paddle/fluid/pir/dialect/operator/utils/op_yaml_info_parser.cc:33)'
  causes: [operand-count]
  says: [Install Paddle 3.0.0]

- case: an attribute that came later
  by: Paddle 3.3.1
  text: 'ValueError: (InvalidArgument) is_combined does not exist. [Hint: Expected attributes.count("is_combined")
    > 0, but received attributes.count("is_combined"):0 <= 0:0.] (at /paddle/build/paddle/fluid/pir/dialect/operator/ir/pd_op2.cc:34582)'
  causes: [missing-attribute]

- case: that attribute, in the executor
  by: Paddle 3.3.1
  text: 'RuntimeError: (NotFound) Not found is_combined in attr_map, it maybe need mapping it in OpTranslator. [Hint:
    Expected attr_map.find(t) != attr_map.end(), but received attr_map.find(t) == attr_map.end().] (at /paddle/paddle/fluid/framework/new_executor/pir_adaptor/pir_adaptor_util.h:304)'
  causes: [missing-attribute]

- case: a NaN attribute
  by: Paddle 3.3.1
  text: 'RuntimeError: [json.exception.out_of_range.403] key ''D'' not found'
  causes: [nan-spelling]

- case: float8
  by: Paddle 3.0.0
  text: 'RuntimeError: Invalid enum data type `float8_e5m2`. [/paddle/paddle/phi/common/data_type.h:317]'
  causes: [unreadable]

- case: not trainable, in the executor
  by: Paddle 3.3.1
  text: 'RuntimeError: (NotFound) Cannot find create_parameter_1.w_0 in scope. [Hint: var should not be null.] (at
    /paddle/paddle/fluid/framework/new_executor/pir_adaptor/pir_adaptor_util.cc:68)'
  causes: [not-trainable]

- case: not trainable, in jit.load
  by: Paddle 3.3.1
  text: 'ValueError: (InvalidArgument) The number of variables to be saved is 0, expect it to be greater than 0.
    [Hint: Expected out->size() > 0UL, but received out->size():0 <= 0UL:0.] (at /paddle/paddle/fluid/pir/serialize_deserialize/src/save_load_parameters.cc:199)'
  causes: [not-trainable]

- case: not trainable, in the predictor
  by: Paddle 3.3.1
  text: '4 paddle::AnalysisPredictor::SaveOrLoadPirParameters 5 pir::BoolAttribute::data FatalError: `Segmentation
    fault` is detected by the operating system.'
  causes: [not-trainable]

- case: no parameters
  by: Paddle 3.0.0
  text: 'RuntimeError: (Unavailable) Load operator fail to open file , please check whether the model file is complete
    or damaged. [Hint: Expected static_cast<bool>(fin) == true, but received static_cast<bool>(fin):0 != true:1.]
    (at /paddle/paddle/fluid/pir/serialize_deserialize/src/save_load_parameters.cc:192)'
  causes: [weights-missing, predictor-no-parameters]

- case: a nightly build's stamp
  by: Paddle 3.3.1
  text: 'IndexError: map::at'
  causes: [nightly-build]

- case: cut after a value
  by: Paddle 3.3.1
  text: 'RuntimeError: [json.exception.parse_error.101] parse error at line 1, column 1002: syntax error while parsing
    value - unexpected end of input; expected ''['', ''{'', or a literal'
  causes: [cut-short]

- case: cut in a string
  by: Paddle 3.3.1
  text: 'RuntimeError: [json.exception.parse_error.101] parse error at line 1, column 1563: syntax error while parsing
    value - invalid string: missing closing quote; last read: ''"0.a_a'''
  causes: [cut-short]

- case: cut in a word
  by: Paddle 3.3.1
  text: 'RuntimeError: [json.exception.parse_error.101] parse error at line 1, column 43: syntax error while parsing
    value - invalid literal; last read: ''"trainable":tr'''
  causes: [cut-short]

- case: written twice
  by: Paddle 3.3.1
  text: 'RuntimeError: [json.exception.parse_error.101] parse error at line 1, column 12137: syntax error while
    parsing value - unexpected ''{''; expected end of input'
  causes: [cut-short, malformed]

- case: a web page
  by: Paddle 3.3.1
  text: 'RuntimeError: [json.exception.parse_error.101] parse error at line 3, column 1: syntax error while parsing
    value - invalid literal; last read: ''<U+000A><U+000A><'''
  causes: [web-page]

- case: an archive
  by: Paddle 3.3.1
  text: 'RuntimeError: [json.exception.parse_error.101] parse error at line 1, column 1: syntax error while parsing
    value - invalid literal; last read: ''P'''
  causes: [archived-model]

- case: a gzipped program
  by: Paddle 3.3.1
  text: 'RuntimeError: [json.exception.parse_error.101] parse error at line 1, column 1: syntax error while parsing
    value - invalid literal; last read: ''<U+001F>'''
  causes: [archived-model]

- case: another JSON file
  by: Paddle 3.3.1
  text: 'ValueError: (InvalidArgument) Invalid model file. (at /paddle/paddle/fluid/pir/serialize_deserialize/src/interface.cc:104)'
  causes: [not-a-program]

- case: UTF-16
  by: Paddle 3.3.1
  text: 'UnicodeDecodeError: ''utf-8'' codec can''t decode byte 0xff in position 130: invalid start byte'
  causes: [not-utf8]

- case: a .pdmodel renamed
  by: Paddle 3.3.1
  text: 'UnicodeDecodeError: ''utf-8'' codec can''t decode byte 0xaf in position 138: invalid start byte'
  causes: [legacy-model]
  says: [Rename it back]

- case: an LFS pointer as the weights
  by: Paddle 3.3.1
  text: 'ValueError: (InvalidArgument) Deserialize to tensor failed, maybe the loaded file is not a paddle model(expected
    file format: 0, but 1936876918 found). [Hint: Expected version == 0U, but received version:1936876918 != 0U:0.]
    (at /paddle/paddle/phi/core/framework/dense_tensor_serialize.cc:103)'
  causes: [weights-lfs-pointer]

- case: weights cut short
  by: Paddle 3.3.1
  text: 'RuntimeError: (Unavailable) Cannot read tensor desc size [Hint: Expected is.good() == true, but received
    is.good():0 != true:1.] (at /paddle/paddle/phi/core/framework/dense_tensor_tostream.cc:316)'
  causes: [weights-cut-short]

- case: weights cut inside a header
  by: Paddle 3.3.1
  text: 'ValueError: (InvalidArgument) Cannot parse tensor desc [Hint: Expected desc.ParseFromArray(buf.get(), size)
    == true, but received desc.ParseFromArray(buf.get(), size):0 != true:1.] (at /paddle/paddle/phi/core/framework/dense_tensor_tostream.cc:326)'
  causes: [weights-cut-short]

- case: another model's weights
  by: Paddle 3.3.1
  text: 'RuntimeError: (Unavailable) Not allowed to load partial data via load_combine_op, please use load_op instead.
    [Hint: Expected fin.eof() == true, but received fin.eof():0 != true:1.] (at /paddle/paddle/fluid/pir/serialize_deserialize/src/save_load_parameters.cc:218)'
  causes: [weights-mismatch]

- case: legacy weights that go on
  by: Paddle 3.3.1
  text: 'RuntimeError: (Unavailable) Not allowed to load partial data via load_combine_op, please use load_op instead.
    [Hint: Expected buffer->eof() == true, but received buffer->eof():0 != true:1.] (at /paddle/paddle/phi/kernels/impl/load_combine_kernel_impl.h:77)
    [operator < load_combine > error]'
  causes: [weights-mismatch]

- case: a .pdmodel cut short
  by: Paddle 3.3.1
  text: 'ValueError: (InvalidArgument) Failed to parse program_desc from binary string. [Hint: Expected desc_.ParseFromString(binary_str)
    == true, but received desc_.ParseFromString(binary_str):0 != true:1.] (at /paddle/paddle/fluid/framework/program_desc.cc:149)'
  causes: [needs-conversion, lfs-pointer, legacy-damaged]

- case: an unknown legacy operator
  by: Paddle 3.3.1
  text: 'RuntimeError: (NotFound) Operator (conv9d) is not registered. [Hint: op_info_ptr should not be null.] (at
    /paddle/paddle/fluid/framework/op_info.h:151)'
  causes: [custom-operator, missing-operator]

- case: a .pdmodel named where there is a .json
  by: Paddle 3.3.1
  text: 'RuntimeError: (NotFound) Cannot open file model/inference.pdmodel, please confirm whether the file is normal.
    [Hint: Expected paddle::inference::IsFileExists(prog_file_) == true, but received paddle::inference::IsFileExists(prog_file_):0
    != true:1.] (at /paddle/paddle/fluid/inference/api/analysis_config.cc:112)'
  causes: [needs-conversion]
  says: [--to 2.6]

- case: only a folder named
  by: Paddle 3.3.1
  text: 'RuntimeError: (NotFound) Cannot open file model/__model__, please confirm whether the file is normal. [Hint:
    Expected static_cast<bool>(fin.is_open()) == true, but received static_cast<bool>(fin.is_open()):0 != true:1.]
    (at /paddle/paddle/fluid/inference/api/analysis_predictor.cc:3050)'
  causes: [model-not-found]
  says: [Name both files]

- case: a .json in Paddle 2's jit.load
  by: Paddle 2.6.2
  text: 'ValueError: The ``path`` (model/inference) to load model not exists. Please make sure that *.pdmodel exists
    or don''t using ``skip_forward=True`` to jit.save.'
  causes: [needs-conversion]
  says: [--to 2.6]

- case: a .json in Paddle 2's load_inference_model
  by: Paddle 2.6.2
  text: 'FileNotFoundError: [Errno 2] No such file or directory: ''model/inference.pdmodel'''
  causes: [needs-conversion]
  says: [--to 2.6]

- case: a .json renamed for Paddle 2
  by: Paddle 2.6.2
  text: 'ValueError: (InvalidArgument) Failed to parse program_desc from binary string. [Hint: Expected desc_.ParseFromString(binary_str)
    == true, but received desc_.ParseFromString(binary_str):0 != true:1.] (at /paddle/paddle/fluid/framework/program_desc.cc:152)'
  causes: [needs-conversion]
  says: [--to 2.6]

- case: leaky_relu after a convolution
  by: Paddle 3.3.1
  text: '18 paddle::onednn::dialect::FusedConv2dOp::Build 19 pir::FloatAttribute::data FatalError: `Segmentation
    fault` is detected by the operating system.'
  causes: [predictor-leaky-relu-crashes]

- case: a fusion that fails
  by: Paddle 3.3.1
  text: 'RuntimeError: (NotFound) Not found attr. The drr attr [fuse_activation] is not found in the map, unable
    to obtain the corresponding Attribute. [Hint: Expected iter != attr_map_.end(), but received iter == attr_map_.end().]
    (at /paddle/paddle/fluid/pir/drr/src/match_context_impl.h:77)'
  causes: [predictor-fusion-fails]

- case: a constant condition
  by: Paddle 3.3.1
  text: 'RuntimeError: (PreconditionNotMet) The size 0 of regions must be equal to 2. [Hint: Expected (*this)->num_regions()
    == 2u, but received (*this)->num_regions():0 != 2u:2.] (at /paddle/paddle/fluid/pir/dialect/operator/ir/control_flow_op.cc:238)'
  causes: [predictor-constant-condition]

- case: a complex output
  by: Paddle 3.3.1
  text: 'ValueError: (InvalidArgument) The type of data we are trying to retrieve (float32) does not match the type
    of data (complex64) currently contained in the container. [Hint: Expected dtype() == phi::CppTypeToDataType<T>::Type(),
    but received dtype():12 != phi::CppTypeToDataType<T>::Type():10.] (at /paddle/paddle/phi/core/dense_tensor.cc:167)'
  causes: [predictor-complex-output]

- case: a layer norm over two axes
  by: Paddle 3.3.1
  text: 'InvalidArgumentError: MKL-DNN Layer Norm supports only last logical axis:3 as begin_norm_axis. [Hint: Expected
    begin_norm_axis == (src_tz.size() - 1), but received begin_norm_axis:2 != (src_tz.size() - 1):3.] (at /paddle/paddle/phi/kernels/onednn/layer_norm_kernel.cc:90)
    [operator < onednn_kernel.phi_kernel > error]'
  causes: [predictor-kernel-fails]

- case: padding that crops
  by: Paddle 3.3.1
  text: 'RuntimeError: std::exception'
  causes: [predictor-kernel-fails]

- case: a fusion of booleans
  by: Paddle 3.3.1
  text: 'SystemError: (Fatal) Ctx should have corresponding OpInfo pd_op.fused_transpose (at /paddle/paddle/fluid/pir/transforms/pd_op_to_kernel_pass.cc:3505)'
  causes: [predictor-fuses-other-dtype]

- case: an input with too many channels
  by: Paddle 3.3.1
  text: 'ValueError: (InvalidArgument) The number of input''s channels should be equal to filter''s channels * groups
    for Op(Conv). But received: the input''s channels is 4, the input''s shape is [1, 4, 8, 8]; the filter''s channels
    is 2, the filter''s shape is [4, 2, 3, 3]; the groups is 1, the data_format is NCHW. The error may come from
    wrong data_format setting. [Hint: Expected input_channels == filter_channels * groups, but received input_channels:4
    != filter_channels * groups:2.] (at /paddle/paddle/phi/infermeta/binary.cc:642) [operator < conv2d > error]'
  causes: [an input of the wrong shape]

- case: memory optimisation
  by: Paddle 3.3.1
  text: 'ValueError: (InvalidArgument) Not find predictor_id 0 and pass_name memory_optimize_pass [Hint: Expected
    map.count(predictor_id) && map[predictor_id].count(pass_name) == true, but received map.count(predictor_id)
    && map[predictor_id].count(pass_name):0 != true:1.] (at /paddle/paddle/fluid/inference/analysis/pass_result_info.h:48)'
  causes: [memory optimisation with a .json program]

- case: a softplus that paddle2onnx refuses
  by: paddle2onnx 2.1.0
  text: '[ERROR][Paddle2ONNX] [OP: pd_op.softplus] Only support softplus with beta == 1.0 and threshold == 20.0.
    [ERROR][Paddle2ONNX] There are unsupported features. FatalError: `Process abort signal` is detected by the operating
    system.'
  causes: [unsupported-form]
  says: [--to paddle2onnx-2.1]

- case: an LFS pointer as paddle2onnx's weights
  by: paddle2onnx 2.1.0
  text: '[ERROR][Paddle2ONNX] Paddle2ONNX: Only support weight with lod_level = 0. FatalError: `Process abort signal`
    is detected by the operating system.'
  causes: [weights-lfs-pointer]

- case: a .json in OpenVINO
  by: OpenVINO 2026.5.1
  text: 'RuntimeError: Exception from src/inference/src/cpp/core.cpp:84: Exception from src/inference/src/model_reader.cpp:148:
    Unable to read the model: "model/inference.json" Please check that model format: ".json" is supported and the
    model is correct. Available frontends: ir onnx tf tflite jax paddle pytorch'
  causes: [needs-conversion]
  says: [--to openvino]

- case: a .json renamed for OpenVINO
  by: OpenVINO 2026.5.1
  text: 'RuntimeError: Exception from src/inference/src/cpp/core.cpp:84: Check ''m_fw_ptr->ParseFromIstream(&pb_stream)''
    failed at src/frontends/paddle/src/input_model.cpp:398: FrontEnd API failed with GeneralFailure: Model can''t
    be parsed'
  causes: [needs-conversion]
  says: [--to openvino]

- case: an operator that OpenVINO lacks
  by: OpenVINO 2026.5.1
  text: 'RuntimeError: Exception from src/inference/src/cpp/core.cpp:84: Check ''creator_it != CREATORS_MAP.end()''
    failed at src/frontends/paddle/src/frontend.cpp:60: FrontEnd API failed with OpConversionFailure: No creator
    found for mish node.'
  causes: [unsupported-operator]
  says: [--to openvino]

- case: a convolution that OpenVINO refuses
  by: OpenVINO 2026.5.1
  text: 'RuntimeError: Exception from src/inference/src/cpp/core.cpp:84: Check ''false'' failed at src/frontends/paddle/src/frontend.cpp:80:
    FrontEnd API failed with OpConversionFailure: Fail to convert conv2d Exception Check ''data_format == "NCHW"''
    failed at src/frontends/paddle/src/op/conv2d_utils.hpp:28: While validating node ''conv2d'': conv2d only supports
    NCHW now'
  causes: [unsupported-form]
  says: [--to openvino]

- case: weights cut short, in OpenVINO
  by: OpenVINO 2026.5.1
  text: 'RuntimeError: Exception from src/inference/src/cpp/core.cpp:84: Check ''read_succeed'' failed at src/frontends/paddle/src/input_model.cpp:369:
    FrontEnd API failed with GeneralFailure: File containing constant with name conv2d_0.w_0 wasn''t successfully
    read.'
  causes: [weights-cut-short]
