# Code that was written for another Paddle, and faults of the installation. files.yaml describes the fields.

# APIs.

- patterns:
    - '(no module named | module | from) ''paddle\.fluid (?! \.core_)'
    - 'module ''paddle'' has no attribute ''fluid'''
    - 'cannot import name ''fluid'' from ''paddle'
  causes:
    - title: code for paddle.fluid
      cause: The model is not at fault. The code uses `paddle.fluid`, which Paddle 2.5 cut down and 2.6 removed.
      remedy: >-
        Upgrade the package that imports it, or run that code with Paddle 2.4. To serve the model you need neither: use
        the predictor, `paddle.inference`, or `pirfleet convert INPUT OUTPUT --to RELEASE` for Paddle 3's loaders.

- patterns: ['config'' (object)? has no attribute ''(set_optimization_level | enable_new_ir | enable_custom_passes
              | enable_new_executor | use_optimized_model | enable_cinn | enable_openvino_engine)''']
  causes:
    - title: code for Paddle 3
      cause: >-
        The model is not at fault. The code, such as PaddleOCR 3 or PaddleX 3, needs Paddle 3, and an older one runs it.
      remedy: >-
        Install Paddle 3.0.0 or later. To stay on Paddle 2.6, use the toolkit's 2.x release, and for a .json model run
        `pirfleet convert INPUT OUTPUT --to 2.6`.

- patterns: ['config'' (object)? has no attribute ''\w{0,20}? onednn']
  causes:
    - title: code for a later Paddle
      cause: The model is not at fault. This Paddle has these methods only under their older names, with `mkldnn`.
      remedy: >-
        Write `mkldnn` for `onednn`, as in `config.disable_mkldnn()`, which 2.6 to 3.3 all have. Or upgrade Paddle.

- patterns: ['config'' (object)? has no attribute ''(enable_lite_engine | enable_quantizer | enable_dlnne
              | enable_opencl | quantizer_config | nnadapter | set_dist_config)''']
  causes:
    - title: code for Paddle 2
      cause: The model is not at fault. Paddle 3 removed this method of the predictor's `Config`.
      remedy: >-
        Leave the call out, or install Paddle 2.6.2. For that, a .json needs `pirfleet convert INPUT OUTPUT --to 2.6`.

- patterns: ['libpaddle\.pir\.\w{1,20}'' object has no attribute']
  causes:
    - title: code for the legacy IR
      cause: The model is not at fault. The code expects the programs of Paddle 2, and Paddle 3 builds PIR programs.
      remedy: >-
        Upgrade that code, or set `FLAGS_enable_pir_api=0` before Python starts. With that flag, Paddle loads and saves
        a .pdmodel; `pirfleet convert INPUT OUTPUT --to 2.6` makes one from a .json.

- patterns:
    - 'no module named ''paddle\.(base | pir) [.'']'
    - 'module ''paddle'' has no attribute ''(base | pir)'''
    - 'cannot import name ''(base | pir)'' from ''paddle'''
    - '(has no attribute | cannot import name) ''(in_pir_mode | use_pir_api | in_dynamic_or_pir_mode)'''
  causes:
    - title: code for a later Paddle
      cause: The model is not at fault. The code needs Paddle 2.6 or later, and an older one is installed.
      remedy: Upgrade Paddle to the release that the code asks for, or install an older release of that code.

- texts: [is only supported in static graph mode]
  causes:
    - title: code for static graphs
      cause: The model is not at fault. The code builds a static graph, and since 2.0 Paddle starts in dynamic mode.
      remedy: Call `paddle.enable_static()` first.

- patterns:
    - 'no module named ''paddle\.(?!fluid)'
    - '(module | from) ''paddle (\.[\w.]{1,100})? '' (has no attribute | \( | $)'
    - 'cannot import name ''\w{1,80}'' from ''paddle [.'']'
    - '''(paddle\.[\w.]{1,100} | analysisconfig)'' (object)? has no attribute'
  vague: true
  variants:
    - when: >-
        partially initialized module 'paddle | 'paddle' \(unknown location
        | module 'paddle' has no attribute '(version | __version__ | io | nn | utils | distributed | inference)'
      causes:
        - title: an import of Paddle that did not finish
          cause: >-
            The model is not at fault. An earlier `import paddle` failed, or Paddle is hidden by a file or folder of
            that name, or by the unrelated package `paddle`.
          remedy: >-
            Run `python -c "import paddle; print(paddle.__version__)"` in an empty folder. If it fails there too,
            uninstall `paddle` and `paddlepaddle`, and install only `paddlepaddle`.
  causes:
    - title: code for another Paddle
      cause: >-
        The model is not at fault. The code uses a name that the installed Paddle does not have yet, or has dropped.
      remedy: >-
        Compare `paddle.__version__` with the release that the code asks for, and change one of them. If you change
        Paddle, `pirfleet audit MODEL --to RELEASE` says whether the model runs there.

- patterns:
    - 'unknown argument: (use_gpu | show_log | drop_score | use_dilation | max_batch_size | gpu_mem | det_ | rec_)'
    - '(predict | ocr) \(\) got an unexpected keyword argument ''(cls | det | rec)'''
    - 'cannot import name ''(draw_ocr | ppstructure)'' from ''paddleocr'
  causes:
    - title: code for PaddleOCR 2
      cause: The model is not at fault. The code was written for PaddleOCR 2, and PaddleOCR 3 has another interface.
      remedy: Leave out what the message names, or install `paddleocr<3`.

- patterns:
    - 'no module named ''(paddle(ocr | x | nlp | slim | seg | clas | hub | speech) | ppdet)\.'
    - 'module ''(paddle(ocr | x | nlp | slim | seg | clas | hub | speech) | ppdet) [\w.]{0,100}'' has no attribute'
    - 'cannot import name ''\w{1,80}'' from ''(paddle(ocr | x | nlp | slim | seg | clas | hub | speech) | ppdet)'
    - 'paddlepredictoroption\.__init__\(\) takes'
  vague: true
  causes:
    - title: toolkits of releases that do not fit
      cause: The model is not at fault. The code expects another release of this toolkit, as PaddleOCR does of PaddleX.
      remedy: Install the toolkits together in a fresh environment, in the releases that the code was written for.

# Packages.

- texts: ["No module named 'paddle'", Failed to import paddle. Please ensure]
  causes:
    - title: no Paddle
      cause: The model is not at fault. This interpreter has no Paddle.
      remedy: Run `python -m pip install paddlepaddle`, or `paddlepaddle-gpu`. The package is not named `paddle`.

- texts: [The paddlepaddle version should not be less than]
  patterns: ['while importing paddle2onnx', 'paddle2onnx_cpp2py_export [\w.-]{0,60}: undefined symbol']
  causes:
    - title: paddle2onnx and Paddle do not fit
      cause: The model is not at fault. paddle2onnx 2 links to Paddle's libraries, and was built for another release's.
      remedy: >-
        Install paddle2onnx 2.1.0 with paddlepaddle 3.2.2 in an environment of their own; `pirfleet convert INPUT OUTPUT
        --to onnx` does that itself. The pair works on Linux, so if Windows still fails, export in WSL or a container.

- texts: [compiled using NumPy 1.x cannot be run in, module compiled against ABI version,
          numpy.core.multiarray failed to import, numpy.dtype size changed, was removed in the NumPy 2.0 release,
          _ARRAY_API not found]
  causes:
    - title: a package for NumPy 1
      cause: >-
        The model is not at fault. A package, often OpenCV or imgaug, was made for NumPy 1, and NumPy 2 is installed.
      remedy: Run `python -m pip install "numpy<2"`, or upgrade the package at the end of the traceback.

- patterns: ['module ''numpy'' has no attribute ''(int | float | bool | object)''']
  causes:
    - title: a package for an older NumPy
      cause: The model is not at fault. The code uses an alias, such as `np.int`, that NumPy 1.24 removed.
      remedy: Upgrade the package at the end of the traceback, or install `numpy==1.23.5`.

- patterns: ['descriptors cannot (not)? be created directly']
  causes:
    - title: a package for an older protobuf
      cause: The model is not at fault. This Paddle, or a package beside it, was made for protobuf 3.
      remedy: Run `python -m pip install "protobuf<3.21"`, or upgrade that package.

- texts: ["Error -2 while decompressing data: inconsistent stream state"]
  causes:
    - title: two copies of zlib
      cause: The model is not at fault. Paddle 2.6 brings a copy of zlib, which modules that are loaded later then call.
      remedy: Put `import zlib` before `import paddle`.

- texts: ["OMP: Error #15"]
  causes:
    - title: two copies of OpenMP
      cause: The model is not at fault. Paddle and another package, such as conda's NumPy, each load an OpenMP runtime.
      remedy: >-
        Install both with pip in a fresh environment. `KMP_DUPLICATE_LIB_OK=TRUE` hides it, but can give wrong results.

# The system's libraries.

- patterns: ['(glibcxx | cxxabi | glibc) _[\d.]{1,12} '' not found']
  causes:
    - title: a system that is older than the wheel
      cause: The model is not at fault. The wheel needs a later libstdc++ or glibc than the one that was loaded.
      remedy: >-
        If the path is in a conda environment, run `conda install -c conda-forge libstdcxx-ng`. Otherwise use a newer
        system or container image.

- patterns: ['lib(ssl | crypto) \.so\.1\.1:']
  causes:
    - title: no OpenSSL 1.1
      cause: The model is not at fault. The wheels of Paddle 2.5.0 and 2.5.1 need OpenSSL 1.1, which newer systems lack.
      remedy: Install Paddle 2.6.2 or later.

- patterns: ['lib(gomp | gl | glib-2\.0 | gthread-2\.0) \.so\.\d: cannot open shared']
  causes:
    - title: a missing system library
      cause: The model is not at fault. Paddle needs libgomp, and OpenCV needs libGL and GLib; slim images have none.
      remedy: On Debian or Ubuntu, run `apt-get install libgomp1 libgl1 libglib2.0-0`.

- texts: [DLL load failed, Can not import paddle core while this file exists, "name 'libpaddle' is not defined",
          cannot open shared object file, "[WinError 126]", "[WinError 127]"]
  patterns: ['libpaddle\.so: undefined symbol', 'third-party dynamic library \(']
  last_resort: true
  causes:
    - title: a library that does not load
      cause: >-
        The model is not at fault. A native library is missing, or another package has loaded another version of it.
      remedy: >-
        Try the import alone in a fresh environment. On Windows, install the Visual C++ Redistributable; on Linux, `ldd`
        on the library names what it lacks.

# The CPU and the GPU.

- texts: [Illegal instruction, SIGILL, 非法指令]
  variants:
    - when: 'selfattentionfusepass | optimizeinferenceprogram'
      causes:
        - &avx-512
          title: a pass that needs AVX-512
          cause: The model is not at fault. Users report that a pass of Paddle 2.6 uses AVX-512 on CPUs that lack it.
          check: "`import paddle` works, and `create_predictor` crashes."
          remedy: Call `config.delete_pass("self_attention_fuse_pass")`, or `config.switch_ir_optim(False)`.
  causes:
    - title: a CPU that the wheel was not built for
      cause: The model is not at fault. Paddle's x86 wheels need AVX, which old CPUs, emulators and some VMs lack.
      check: "`import paddle` crashes, or `grep avx /proc/cpuinfo` prints nothing."
      remedy: >-
        Give the VM the host's CPU type, or build Paddle with `-DWITH_AVX=OFF`. Or run `pirfleet convert INPUT OUTPUT
        --to onnx` on another machine, and serve that with ONNX Runtime.
    - *avx-512

- texts: [Cannot load cudnn shared library, cudnn_dso_handle should not be null, CUDA driver version is insufficient,
          CUDNN_STATUS_SUBLIBRARY, CUDNN_STATUS_VERSION_MISMATCH]
  patterns:
    - 'dynamic library \((lib)? (cu | nv | nccl)'
    - 'lib(cud | cublas | cusolver | cusparse | curand | nccl | nvinfer) [\w.]{0,40}: cannot open shared'
    - 'could not locate (cud | cublas | zlibwapi)'
  vague: true  # Paddle also warns of these and goes on, so they must hide no other error.
  causes:
    - title: CUDA libraries that are missing or do not fit
      cause: >-
        The model is not at fault. The GPU build finds no driver, CUDA, cuDNN or TensorRT of the version that it needs.
      remedy: >-
        Install those that the wheel was built for, and put their folders on `LD_LIBRARY_PATH`, or `PATH` on Windows.
        Paddle looks for cuDNN as `libcudnn.so`, so that link must exist. Without a GPU, install `paddlepaddle`.

- texts: ["CUDA error(3), initialization error", cudaErrorInitializationError]
  causes:
    - title: CUDA in a forked process
      cause: The model is not at fault. Most often a worker was forked from a process that had already started CUDA.
      remedy: Import Paddle and create the predictor only inside each worker, or start the workers with `spawn`.

- texts: [Mismatched GPU Architecture, Unsupported GPU architecture, no kernel image is available for execution,
          which is not compatible with Paddle installation with arch]
  causes:
    - title: a GPU that the wheel was not built for
      cause: The model is not at fault. This build of Paddle has no kernels for the GPU's architecture.
      remedy: >-
        Install a wheel that has them; a new GPU needs one for a later CUDA. If that changes Paddle's release, run
        `pirfleet audit MODEL --to RELEASE`.

- texts: [Please compile with gpu to EnableGpu, "Please use PaddlePaddle with GPU version",
          because you have installed CPU version PaddlePaddle]
  vague: true
  causes:
    - title: a Paddle without GPU support
      cause: The model is not at fault. The code asks for a GPU, and the CPU build of Paddle is installed.
      remedy: Replace `paddlepaddle` with `paddlepaddle-gpu`, or run on the CPU.
