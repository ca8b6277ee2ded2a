# Errors of the code, the installation and the consumers around a model, some shortened.
# error_texts.yaml describes the fields.

- case: 'a race: no memory'
  by: Paddle 3.2.2
  text: 'RuntimeError: (PreconditionNotMet) Tensor holds no memory. Call Tensor::mutable_data firstly.
    [Hint: holder_ should not be null.] (at /paddle/paddle/phi/core/dense_tensor_impl.cc:43)'
  causes: [threads that share a predictor, an output that was read too early, predictor-folding-fails]
  says: [not at fault, predictor.clone()]

- case: 'a race: a primitive'
  by: Reported, not reproduced
  text: 'RuntimeError: could not execute a primitive'
  causes: [threads that share a predictor]
  says: [not at fault, lock]

- case: 'a race: a segfault'
  by: Paddle 3.2.2
  text: '0 paddle::AnalysisPredictor::ZeroCopyRun(bool) 4 paddle::framework::PirInterpreter::BuildInstruction()
    Error Message Summary: FatalError: `Segmentation fault` is detected by the operating system.'
  causes: [threads that share a predictor]

- case: 'a race: the order of instructions'
  by: Paddle 3.0.0
  text: 'RuntimeError: (PreconditionNotMet) trace_order size should be equal to dependency_count_. [Hint:
    Expected trace_order.size() == dependency_count_->size(), but received trace_order.size():102 != dependency_count_->size():99.]
    (at /paddle/paddle/fluid/framework/new_executor/pir_interpreter.cc:769)'
  causes: [threads that share a predictor]

- case: 'a race: the heap'
  by: Paddle 3.0.0
  text: 'Fatal glibc error: malloc assertion failure in sysmalloc: (old_top == initial_top (av) && old_size
    == 0)'
  causes: [threads that share a predictor]

- case: 'a race: a variable''s type'
  by: Paddle 2.6.2
  text: 'RuntimeError: (NotFound) Variable Id -1497381264 is not registered. [Hint: Expected it != Instance().id_to_type_map_.end(),
    but received it == Instance().id_to_type_map_.end().] (at /paddle/paddle/fluid/framework/var_type_traits.cc:103)
    [operator < conv2d > error]'
  causes: [threads that share a predictor]

- case: 'a race: an attribute'
  by: Paddle 2.6.2
  text: 'ValueError: (InvalidArgument) Attribute cast error in Op Kernel Context. (at /paddle/paddle/phi/core/kernel_context.cc:122)
    [operator < elementwise_add > error]'
  causes: [threads that share a predictor]

- case: 'a race: another thread''s shape'
  by: Reported, not reproduced
  text: 'PreconditionNotMetError: Tensor''s dimension is out of bound.Tensor''s dimension must be equal
    or less than the size of its memory. [Hint: Expected numel() * SizeOf(dtype()) <= memory_size(), but
    received numel() * SizeOf(dtype()):7741440 > memory_size():7004160.]'
  causes: [threads that share a predictor]

- case: 'a race: another thread''s results'
  by: Reported, not reproduced
  text: 'rec_res[indices[beg_img_no + rno]] = rec_result[rno] IndexError: index 3 is out of bounds for
    axis 0 with size 3'
  causes: [threads that share a predictor]

- case: a lock around oneDNN
  by: Paddle 3.0.0, with one predictor that threads take in turn
  text: 'RuntimeError: std::exception'
  causes: [predictor-kernel-fails, threads that share a predictor]
  says: [in Paddle 3.0.0 also needs]

- case: an input of another name
  by: Paddle 3.2.2
  text: 'RuntimeError: (PreconditionNotMet) The variable named image is not found in the scope of the
    executor.'
  causes: [an input or output of another name]
  says: [not at fault]

- case: an input in uint8
  by: Paddle 3.2.2
  text: 'InvalidArgumentError: The type of data we are trying to retrieve (float32) does not match the
    type of data (uint8) currently contained in the container. [Hint: Expected dtype() == phi::CppTypeToDataType<T>::Type(),
    but received dtype():2 != phi::CppTypeToDataType<T>::Type():10.]'
  causes: [an input of the wrong dtype]

- case: an input without its batch
  by: Paddle 2.6.2
  text: 'ValueError: (InvalidArgument) The input of Op(Conv) should be a 4-D or 5-D Tensor. But received:
    input''s dimension is 3, input''s shape is [3, 64, 64].'
  causes: ['an input that is unset, empty or of the wrong rank']

- case: quantised by channel
  by: Reported, not reproduced
  text: 'NotImplementedError: (Unimplemented) Delete Weight Dequant Linear Op Pass is not supported for
    per-channel quantization (at ../paddle/fluid/framework/ir/delete_weight_dequant_linear_op_pass.cc:130)'
  causes: [a pass that cannot take this quantised model]
  says: [delete_pass, not at fault]

- case: a quantised convolution after that pass
  by: Paddle 2.6.2, with the pass added on a CPU
  text: 'ValueError: (InvalidArgument) input and filter data type should be consistent, but received input
    data type is float and filter type is int8_t [Hint: Expected input_data_type == filter_data_type,
    but received input_data_type:5 != filter_data_type:21.]'
  causes: [a pass that cannot take this quantised model]

- case: a .pdmodel of a later release
  by: Reported, not reproduced
  text: '[libprotobuf ERROR /paddle/build/third_party/protobuf/src/extern_protobuf/src/google/protobuf/message_lite.cc:119]
    Can''t parse message of type "paddle.framework.proto.ProgramDesc" because it is missing required fields:
    blocks[1].ops[16].attrs[13].type'
  causes: [a .pdmodel that is newer than its reader]
  says: [later Paddle]

- case: the same, with Paddle's own error
  by: Reported, not reproduced
  text: '[libprotobuf ERROR /paddle/build/third_party/protobuf/src/extern_protobuf/src/google/protobuf/message_lite.cc:119]
    Can''t parse message of type "paddle.framework.proto.ProgramDesc" because it is missing required fields:
    blocks[1].ops[16].attrs[13].type InvalidArgumentError: Failed to parse program_desc from binary string.'
  causes: [a .pdmodel that is newer than its reader]

- case: the same, in paddle2onnx
  by: Reported, not reproduced
  text: 'Can''t parse message of type "paddle2onnx.framework.proto.ProgramDesc" because it is missing
    required fields: blocks[0].ops[27].attrs[7].type [Paddle2ONNX] Failed to parse paddlepaddle model
    from read content.'
  causes: [a .pdmodel that is newer than paddle2onnx]
  says: [--to onnx]

- case: a layer norm in 3.4.0
  by: Composed from 3.3.1's wording and the line in a report; 3.4.0 was not run
  text: 'ValueError: (InvalidArgument) Type of attribute: epsilon is not pir::DoubleAttribute. [Hint:
    Expected attributes.at("epsilon").isa<pir::DoubleAttribute>() == true, but received attributes.at("epsilon").isa<pir::DoubleAttribute>():0
    != true:1.] (at /paddle/build/paddle/fluid/pir/dialect/operator/ir/pd_op3.cc:1256)'
  causes: [wrong-attribute-type]
  says: ['`pirfleet convert INPUT OUTPUT --to 3.4.0 --paddle 3.4.0=PYTHON`']

- case: a p_norm in 3.4.0
  by: Composed from 3.3.1's wording; 3.4.0 was not run
  text: 'ValueError: (InvalidArgument) Type of attribute: porder is not pir::DoubleAttribute.'
  causes: [wrong-attribute-type]
  says: ['`pirfleet convert INPUT OUTPUT --to 3.4.0 --paddle 3.4.0=PYTHON`']

- case: a float64 epsilon, without its place
  by: Reported, not reproduced
  text: 'ValueError: Type of attribute: epsilon is not pir::DoubleAttribute'
  causes: [wrong-attribute-type, wrong-attribute-type]
  says: ['`pirfleet convert INPUT OUTPUT --to 3.4.0 --paddle 3.4.0=PYTHON`', --to 3.3.1]

- case: a group norm in 3.3.1
  by: Paddle 3.3.1
  text: 'ValueError: (InvalidArgument) Type of attribute: epsilon is not pir::DoubleAttribute. [Hint:
    Expected attributes.at("epsilon").isa<pir::DoubleAttribute>() == true, but received attributes.at("epsilon").isa<pir::DoubleAttribute>():0
    != true:1.] (at /paddle/build/paddle/fluid/pir/dialect/operator/ir/pd_op2.cc:28912)'
  causes: [wrong-attribute-type]
  says: [group_norm, --to 3.3.1]

- case: an interpolation, by its first word
  by: Paddle 3.3.1
  text: ConvertPirAttribute2RuntimeAttribute not support
  causes: [predictor-interpolation-fails]
  says: [--to 3.4.0 --paddle 3.4.0=PYTHON]

- case: Paddle 3's Config in 2.6
  by: Paddle 2.6.2
  text: 'AttributeError: ''paddle.base.libpaddle.AnalysisConfig'' object has no attribute ''set_optimization_level'''
  causes: [code for Paddle 3]
  says: [not at fault, 3.0.0]

- case: oneDNN's new name in 3.0
  by: Paddle 3.0.0
  text: 'AttributeError: ''paddle.base.libpaddle.AnalysisConfig'' object has no attribute ''disable_onednn'''
  causes: [code for a later Paddle]
  says: [disable_mkldnn]

- case: Paddle 2's Config in 3
  by: Paddle 3.3.1
  text: 'AttributeError: ''paddle.base.libpaddle.AnalysisConfig'' object has no attribute ''enable_lite_engine'''
  causes: [code for Paddle 2]

- case: fluid, imported
  by: Paddle 2.6.2 (3.3.1 alike)
  text: 'ModuleNotFoundError: No module named ''paddle.fluid'''
  causes: [code for paddle.fluid]
  says: [not at fault, '2.6']

- case: fluid, as an attribute
  by: Paddle 3.3.1
  text: 'AttributeError: module ''paddle'' has no attribute ''fluid'''
  causes: [code for paddle.fluid]

- case: a part of fluid in 2.5
  by: Reported, not reproduced
  text: 'ImportError: cannot import name ''MSRA'' from ''paddle.fluid.initializer'''
  causes: [code for paddle.fluid]

- case: a legacy program's members
  by: Paddle 3.3.1
  text: 'AttributeError: ''paddle.base.libpaddle.pir.Program'' object has no attribute ''desc'''
  causes: [code for the legacy IR]
  says: [FLAGS_enable_pir_api=0]

- case: static data in dynamic mode
  by: Paddle 3.3.1
  text: 'AssertionError: In PaddlePaddle 2.x, we turn on dynamic graph mode by default, and ''data()''
    is only supported in static graph mode.'
  causes: [code for static graphs]

- case: any other module
  by: Paddle 3.0.0
  text: 'ModuleNotFoundError: No module named ''paddle.distributed.flex_checkpoint'''
  causes: [code for another Paddle]
  says: [not at fault]

- case: any other attribute
  by: Paddle 3.3.1
  text: 'AttributeError: module ''paddle.io'' has no attribute ''load_inference_model'''
  causes: [code for another Paddle]

- case: PaddleOCR 2's arguments
  by: Reported, not reproduced
  text: 'ValueError: Unknown argument: use_gpu'
  causes: [code for PaddleOCR 2]

- case: PaddleOCR with another PaddleX
  by: Reported, not reproduced
  text: 'TypeError: PaddlePredictorOption.__init__() takes 1 positional argument but 2 were given'
  causes: [toolkits of releases that do not fit]

- case: no Paddle
  by: Python 3.11
  text: 'ModuleNotFoundError: No module named ''paddle'''
  causes: [no Paddle]
  says: [pip install paddlepaddle]

- case: paddle2onnx on Windows
  by: Reported, not reproduced
  text: 'ImportError: DLL load failed while importing paddle2onnx_cpp2py_export: The specified procedure
    could not be found.'
  causes: [paddle2onnx and Paddle do not fit]
  says: [not at fault, 3.2.2]

- case: paddle2onnx on Linux
  by: Reported, not reproduced
  text: 'ImportError: paddle2onnx/paddle2onnx_cpp2py_export.cpython-310-x86_64-linux-gnu.so: undefined
    symbol: _ZN3pir6detail14TypeIdResolverINS_14Float8E5M2TypeEE3id_E'
  causes: [paddle2onnx and Paddle do not fit]

- case: paddle2onnx with Paddle 2
  by: paddle2onnx 2.1.0
  text: 'ValueError: The paddlepaddle version should not be less than 3.0.0.dev20250426.'
  causes: [paddle2onnx and Paddle do not fit]

- case: NumPy 2
  by: Reported, not reproduced
  text: 'RuntimeError: module compiled against ABI version 0x1000009 but this version of numpy is 0x2000000'
  causes: [a package for NumPy 1]

- case: protobuf 4
  by: Reported, not reproduced
  text: 'TypeError: Descriptors cannot not be created directly.'
  causes: [a package for an older protobuf]

- case: zlib after Paddle
  by: Paddle 2.6.2
  text: 'zlib.error: Error -2 while decompressing data: inconsistent stream state'
  causes: [two copies of zlib]

- case: OpenMP twice
  by: Reported, not reproduced
  text: 'OMP: Error #15: Initializing libiomp5md.dll, but found libiomp5md.dll already initialized.'
  causes: [two copies of OpenMP]

- case: OpenSSL 1.1
  by: Reported, not reproduced
  text: 'Error: Can not import paddle core while this file exists: paddle/fluid/libpaddle.so ImportError:
    libssl.so.1.1: cannot open shared object file: No such file or directory'
  causes: [no OpenSSL 1.1]

- case: a DLL
  by: Reported, not reproduced
  text: 'ImportError: DLL load failed: The specified procedure could not be found.'
  causes: [a library that does not load]

- case: an illegal instruction
  by: Reported, not reproduced
  text: 'FatalError: `Illegal instruction` is detected by the operating system.'
  causes: [a CPU that the wheel was not built for, a pass that needs AVX-512]
  says: [not at fault, AVX]

- case: an illegal instruction in a pass
  by: Reported, not reproduced
  text: '4 paddle::AnalysisPredictor::OptimizeInferenceProgram() FatalError: `Illegal instruction` is
    detected by the operating system.'
  causes: [a pass that needs AVX-512]
  says: [self_attention_fuse_pass]

- case: no cuDNN
  by: Reported, not reproduced
  text: 'RuntimeError: (PreconditionNotMet) Cannot load cudnn shared library. Cannot invoke method cudnnGetVersion.
    [Hint: cudnn_dso_handle should not be null.]'
  causes: [CUDA libraries that are missing or do not fit]

- case: a new GPU
  by: Reported, not reproduced
  text: 'Mismatched GPU Architecture: The installed PaddlePaddle package was compiled for 75 80 86 89
    ,but your current GPU is 120'
  causes: [a GPU that the wheel was not built for]

- case: a scalar in Tile
  by: Reported, not reproduced
  text: '[ONNXRuntimeError] : 2 : INVALID_ARGUMENT : Non-zero status code returned while running Tile
    node. Name:''p2o.Tile.3'' Status Message: the tensor to be tiled using Tile OP must be atleast 1 dimensional'
  causes: [a wrong export by paddle2onnx]
  says: [--to paddle2onnx-2.1]

- case: a scalar in Tile, in a later ONNX Runtime
  by: ONNX Runtime 1.32, on an export of paddle2onnx 1.0.5
  text: '[ONNXRuntimeError] : 2 : INVALID_ARGUMENT : Non-zero status code returned while running Tile
    node. Name:''p2o.Tile.0'' Status Message: ''repeat'' input tensor must have the same length as the
    ''input'' tensor'
  causes: [a wrong export by paddle2onnx]
  says: [--to paddle2onnx-2.1]

- case: a Concat that does not load
  by: Reported, not reproduced
  text: '[ONNXRuntimeError] : 1 : FAIL : Load model from m.onnx failed:Node (p2o.Concat.8) Op (Concat)
    [ShapeInferenceError] Can''t merge shape info.'
  causes: [a wrong export by paddle2onnx]

- case: a size that the network cannot take
  by: Reported, not reproduced
  text: '[ONNXRuntimeError] : 6 : RUNTIME_EXCEPTION : Non-zero status code returned while running Add
    node. Name:''Add_19'' Status Message: axis == 1 || axis == largest was false. Attempting to broadcast
    an axis by a dimension other than 1. 93 by 94'
  causes: [an input of a size that the network cannot take, a wrong export by paddle2onnx]

- case: float64 for ONNX Runtime
  by: ONNX Runtime 1.32
  text: '[ONNXRuntimeError] : 2 : INVALID_ARGUMENT : Unexpected input data type. Actual: (tensor(double))
    , expected: (tensor(float))'
  causes: [inputs that the ONNX model does not take]
  says: [not at fault]

- case: another name for ONNX Runtime
  by: ONNX Runtime 1.32
  text: 'ValueError: Required inputs ([''x'']) are missing from input feed ([''image'']).'
  causes: [inputs that the ONNX model does not take]

- case: a later IR version
  by: ONNX Runtime 1.32
  text: 'Unsupported model IR version: 30, max supported IR version: 14'
  causes: [an ONNX file that is newer than ONNX Runtime]

- case: a .json in ONNX Runtime
  by: ONNX Runtime 1.32
  text: '[ONNXRuntimeError] : 7 : INVALID_PROTOBUF : Load model from model/inference.json failed:Protobuf
    parsing failed.'
  causes: [a file that is not ONNX]
  says: [--to onnx]

- case: an operator that Lite lacks
  by: Paddle Lite 2.13rc0
  text: 'Error: This model is not supported, because 1 ops are not supported on ''arm''. These unsupported
    ops are: ''isnan_v2''.'
  causes: [an operator that Paddle Lite lacks]
  says: [Lite, --to 2.6]

- case: a .nb of another opt
  by: Reported, not reproduced
  text: 'warning: the version of opt that transformed this model is not consistent with current Paddle-Lite
    version. Check failed: (kernels.size() > 0): 0!>0 Error: This model is not supported, because kernel
    for ''io_copy'' is not supported by Paddle-Lite.'
  causes: [a .nb file for another build of Paddle Lite]
  says: [not at fault]

- case: a .json in opt
  by: Paddle Lite 2.13rc0
  text: 'GetBlock<paddle::lite::general::BlockDesc>] Check failed: (idx < static_cast<int32_t>(BlocksSize())):
    0!<0 idx >= blocks.size()'
  causes: [needs-conversion]
  says: [--to 2.6]

- case: a .pdmodel in MobileConfig
  by: Paddle Lite 2.13rc0
  text: LoadModelNaiveFromFile] The model format cannot be recognized. Please make sure you use the correct
    interface and model file.
  causes: [a file that is no .nb]

- case: swish in Lite
  by: Paddle Lite 2.13rc0, on an export of Paddle 2.6.2
  text: 'GetAttr] Check failed: it != attrs().end(): No attributes called beta found for swish'
  causes: [an attribute that later exports leave out]

- case: swish in FastDeploy
  by: FastDeploy 1.0.7, on an export of Paddle 2.6.2
  text: '[ERROR] Cannot found attribute beta in op: swish'
  causes: [an attribute that later exports leave out]
  says: [FastDeploy, --to 2.6]

- case: a .json in FastDeploy
  by: Reported, not reproduced; the ONNX Runtime backend of FastDeploy 1.0.7 prints the same
  text: '[Paddle2ONNX] Failed to parse PaddlePaddle model from memory buffer. [Paddle2ONNX] Failed to
    load program of PaddlePaddle model from memory. [ERROR] fastdeploy/runtime/backends/tensorrt/trt_backend.cc(192)::fastdeploy::TrtBackend::InitFromPaddle
    Error occured while export PaddlePaddle to ONNX format.'
  causes: [needs-conversion]
  says: [FastDeploy, --to 2.6]

- case: no .pdmodel for FastDeploy
  by: FastDeploy 1.0.7
  text: '[ERROR] fastdeploy/utils/utils.cc(54)::ReadBinaryFromFile Failed to open file: model/inference.pdmodel
    to read.'
  causes: [needs-conversion, model-not-found]

- case: a backend that FastDeploy lacks
  by: FastDeploy 1.0.7
  text: '[ERROR] fastdeploy/runtime/runtime_option.cc(179)::UseTrtBackend The FastDeploy didn''t compile
    with TrtBackend.'
  causes: [a backend that this FastDeploy lacks]
  says: [not at fault]

- case: FastDeploy after Paddle
  by: Reported, not reproduced
  text: 'RuntimeError: FastDeploy initalized failed! Error: DLL load failed while importing fastdeploy_main'
  causes: [FastDeploy cannot load its libraries]

- case: a Paddle that something hides
  by: Reported, not reproduced
  text: "AttributeError: module 'paddle' has no attribute '__version__'"
  causes: [an import of Paddle that did not finish]

- case: an opset that is too low
  by: Reported, not reproduced
  text: '[Paddle2ONNX] Oops, there are some operators not supported yet, including [Paddle2ONNX] [reduce_mean:
    mean_0.tmp_0] Requires the minimal opset version of 11.'
  causes: [an opset that is too low]

- case: another file as Lite's weights
  by: Reported, not reproduced
  text: 'model_parser.cc:63] Check failed: version == 0U (32767 vs. 0) Only version 0 is supported'
  causes: [weights-mismatch]
  says: [--param_file]

- case: any other failure of Lite
  by: Reported, not reproduced
  text: '[F  4/ 2 21:16: 7. 41 ...le-Lite/lite/model_parser/pb/var_desc.cc:64 SetType] Unknown var type'
  causes: [a model that this Paddle Lite cannot take]

- case: any other failure of FastDeploy
  by: Reported, not reproduced
  text: '[ERROR] fastdeploy/runtime/backends/tensorrt/trt_backend.cc(713)::CreateTrtEngineFromOnnx Failed to parse
    ONNX model by TensorRT.'
  causes: [a backend of FastDeploy that cannot take the model]

- case: a forked worker
  by: Reported, not reproduced
  text: "OSError: (External) CUDA error(3), initialization error. [Hint: 'cudaErrorInitializationError'.]"
  causes: [CUDA in a forked process]

- case: dropout in an older Lite
  by: 'Reported, not reproduced: Paddle Lite 2.10'
  text: 'GetAttr] Check failed: it != attrs().end(): No attributes called fix_seed found for dropout'
  causes: [a Paddle Lite that is older than the model]
