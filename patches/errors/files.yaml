# Errors that Paddle and the programs around it print, with their causes, for `pirfleet explain`. The `symptoms` of
# hazards.yaml count too: one that an error here matches adds its hazard to that error's causes, if it is not there.
# Each file of this folder has one subject. This one has the model's own files, and describes the fields for all.
#
# Pasted text is compared in lower case, without white space, colour codes, backslashes or `>`, and with every quote as
# `'`. Patterns must be written for that; their own white space is ignored. Tracebacks cut a log into failures.
#
# An error:
#   texts       fragments, any one of which identifies it, such as a part of its message and a part of its hint
#   patterns    the same, as regular expressions
#   vague       much else prints this, so it is explained only if the same failure shows no other known error
#   last_resort  it says only which program failed, so it gives way even to a vague error
#   causes      the likeliest first
#   variants    the first whose pattern `when` is in the same failure gives its `causes` instead
# A cause; if the model is not at fault, it begins by saying so:
#   code        a code or a hazard; or else a `title`, for what no finding is about
#   cause, remedy   in place of the code's own
#   check       how to tell that it is this one; needed wherever there are several
# Where the log names a Paddle that is newer than we know, `--to RELEASE` is given as the flags that learn it.

# The program file is absent, or in the other format.

- texts: [attempting to parse an empty input]
  causes:
    - &wants-json
      code: legacy-model
      cause: Paddle 3 looked for a .json program and found none, because the model is in the legacy format.
      check: The folder has a .pdmodel, and no .json of the same stem.
      remedy: >-
        Run `pirfleet convert INPUT OUTPUT --to RELEASE`, which writes the .json beside it. Without that: pass the
        .pdmodel itself to the predictor (`paddle.inference.Config`), or set `FLAGS_enable_pir_api=0`.
    - &absent
      code: model-not-found
      cause: The program file is absent or cannot be opened, as after a wrong path or a download that broke off.
      check: Your process finds no program at that path, in either format.
      remedy: Correct the path and its permissions, or download the model again. On Windows, try a path in plain ASCII.
    - {code: empty-file, check: The .json has 0 bytes.}
    - &not-utf8 {code: not-utf8, check: "`file` calls the .json UTF-16 or UTF-32, as after saving it in PowerShell."}

- texts: [to load model not exists, "using ``skip_forward=True`` to jit.save"]
  patterns: ['make sure that \*?\.pdmodel (\(json\))? exists']
  variants:
    - when: '\.pdmodel exists or'
      causes:
        - &wants-pdmodel
          code: needs-conversion
          cause: The caller reads only a .pdmodel, and Paddle 3 exported the model as a .json. Renaming does not help.
          check: The folder has a .json, and no .pdmodel of the same stem.
          remedy: >-
            Run `pirfleet convert INPUT OUTPUT --to 2.6`, which writes the .pdmodel beside it. If Paddle 3 is
            installed, you can name the .json instead.
        - *absent
  causes:
    - *wants-json
    - {<<: *absent, remedy: "Give `jit.load` the program's path without its suffix, as in `model/inference`."}

- texts: [please confirm whether the file is normal, IsFileExists(prog_file_), "static_cast<bool>(fin.is_open())"]
  patterns:
    - '\(notfound\) cannot open file'
    - 'cannot open file .{0,300}? (\.json | \.pdmodel | __model__)'
  variants:
    - {when: 'cannot open file [^,]{0,300} \.json', causes: [*wants-json, *absent]}
    - {when: 'cannot open file [^,]{0,300} \.pdmodel', causes: [*wants-pdmodel, *absent]}
    - when: 'cannot open file [^,]{0,300} __model__'
      causes:
        - code: model-not-found
          cause: Given only a folder, the predictor looks for the `__model__` of Paddle 1.x.
          remedy: Name both files, as in `Config("model/inference.json", "model/inference.pdiparams")`.
    - {when: 'cannot open file [^,]{0,300} \.pdiparams', causes: [{code: weights-missing}]}
  causes: [*wants-json, *wants-pdmodel, *absent]

# As toolkits and Python word it.
- patterns:
    - '(inference | model) \.json ''? (does not exist | not found)'
    - '(no such file or directory:'' | not find model file path) [^'',]{0,300}? (inference | model) \.json'
  causes: [*wants-json, *absent]

- patterns:
    - '\.pdmodel ''? (does not exist | not found)'
    - '(no such file or directory:'' | not find model file path) [^'',]{0,300}? \.pdmodel'
  causes: [*wants-pdmodel, *absent]

- texts: [Cannot find any inference model in dir]
  patterns: ['not find model\.pdmodel or inference\.pdmodel', 'neither \w{1,40}\.json nor \w{1,40}\.pdmodel was found']
  causes: [*wants-pdmodel, *wants-json, *absent]

- texts: [No valid PaddlePaddle model found]
  causes:
    - {<<: *absent, check: The folder has neither inference.json nor inference.pdmodel.}
    - {code: weights-missing, check: The folder has no inference.pdiparams.}

- patterns: ['keyerror: ''global''', '\[''global''\] \[''model_name''\] .{0,200}? keyerror']
  causes: [{code: config-without-model-name}]

- patterns: ['no such file or directory:'' [^'']{0,300}? inference\.yml']
  causes:
    - title: no inference.yml
      cause: PaddleOCR 3 and PaddleX need an inference.yml beside the program, which older exports lack.
      remedy: Download the model as it is published for PaddleOCR 3, or export it again with that. Converting adds none.

- texts: [Model name mismatch]
  causes:
    - title: another model name in inference.yml
      cause: PaddleOCR 3 or PaddleX expected another architecture than `Global.model_name` in the model's inference.yml.
      remedy: Pass that name together with the folder, as `text_detection_model_name` with `text_detection_model_dir`.

# The program file is not what it should be.

- texts: ["invalid literal; last read: 'v'", "version https://git-lfs.github.com/spec"]
  causes: [{code: lfs-pointer}]

- patterns: ['invalid literal; last read: '' (<u\+000[9ad]){0,99} <''']
  causes: [{code: web-page}]

- texts: [missing closing quote]
  patterns: ['syntax error while parsing [a-z]{1,20} - unexpected end of input']
  causes: [{code: cut-short}]

- {texts: [unexpected end of input], vague: true, causes: [{code: cut-short}]}

- texts: [json.exception.parse_error, syntax error while parsing]
  vague: true
  variants:
    - {when: 'column 1: .{0,80} last read: ''(p | <u\+001f)''', causes: [{code: archived-model}]}
  causes:
    - {code: cut-short, check: "`pirfleet inspect MODEL` says that the file ends early."}
    - {code: malformed, check: "The file begins with `{`, and `pirfleet inspect MODEL` names a place in it."}
    - {code: not-a-program, check: "The file does not begin with `{`."}

- texts: [UnicodeDecodeError, "'utf-8' codec can't decode byte"]
  vague: true
  variants:
    - when: 'decode byte 0xf[ef] in position 1[0-9][0-9]:'
      causes:
        - *not-utf8
        - &misnamed
          code: legacy-model
          cause: A legacy program was renamed from .pdmodel to .json, and Paddle fails to quote its bytes.
          check: Paddle raised it while loading a .json that is not text.
          remedy: Rename it back to .pdmodel. `pirfleet convert INPUT OUTPUT --to RELEASE` then writes a real .json.
        - &other-text
          title: another file's encoding
          cause: Python read some other file, such as a dictionary or a configuration, in the wrong encoding.
          check: The traceback ends in code that reads text, not in Paddle's loading of the model.
          remedy: Save that file as UTF-8, and open it with `encoding="utf-8"`.
    - {when: '''(gbk | ascii | charmap | cp\d+)'' codec', causes: [*other-text]}
  causes: [*misnamed, *not-utf8, *other-text]

- patterns: ['\(invalidargument\) invalid model file']
  causes: [{code: not-a-program}]

- texts: [Invalid model file]
  vague: true
  causes: [{code: not-a-program}]

- texts: [Failed to parse program_desc from binary string, desc_.ParseFromString(binary_str)]
  vague: true  # The line above it can say that a later Paddle saved the file.
  causes:
    - code: needs-conversion
      cause: A .json program was given to something that reads only the legacy format. Renaming it does not help.
      check: The file begins with `{`.
      remedy: Run `pirfleet convert INPUT OUTPUT --to 2.6` on it, under its .json name; or load that with Paddle 3.
    - &lfs-program {code: lfs-pointer, check: "The program file has about 130 bytes, and begins with `version`."}
    - {code: legacy-damaged, check: "`pirfleet inspect MODEL` refuses the file, and says why."}

# Protobuf drops the value of an enum that it does not know, and then misses the field.
- patterns: ['missing required \|? fields: blocks\[']
  variants:
    - when: 'paddle2onnx\.framework\.proto'
      causes:
        - title: a .pdmodel that is newer than paddle2onnx
          cause: The file is not damaged. A later Paddle saved it, with types that this paddle2onnx does not know.
          remedy: Run `pirfleet convert INPUT OUTPUT --to onnx`, which exports with paddle2onnx 2.1.
  causes:
    - title: a .pdmodel that is newer than its reader
      cause: The file is not damaged. A later Paddle saved it, with types that the Paddle or Lite here does not know.
      remedy: >-
        Upgrade the library that loads it, to Paddle 2.6 or later, or export the model with that older release.
        pirfleet has no target before 2.6.

- texts: ["NaiveExecutor::CreateVariables"]
  causes:
    - code: predictor-wrong-extension
      check: Paddle 3 is installed, and the program begins with `{` but its name does not end in .json.
    - code: needs-conversion
      cause: Paddle 2 cannot read a .json program under any name, so renaming it does not help.
      check: "`paddle.__version__` begins with 2, and the program with `{`."
      remedy: Run `pirfleet convert INPUT OUTPUT --to 2.6` and load the .pdmodel that it writes, or install Paddle 3.
    - title: a .json program from memory
      cause: "`Config.set_model_buffer` takes only the legacy format, so a .json program cannot be loaded from memory."
      check: The code calls `set_model_buffer`, as for an encrypted model.
      remedy: Give the predictor a path, or load the .pdmodel that `pirfleet convert INPUT OUTPUT --to 2.6` writes.
    - *lfs-program

- texts: ["basic_string::at: __n (which is 0) >= this->size() (which is 0)"]
  vague: true
  causes: [{code: empty-file, cause: "Paddle prints this for a .pdmodel of 0 bytes."}]

- patterns: ['indexerror: (unordered_)? map::at']
  causes: [{code: nightly-build}]

- texts: ["map::at", "invalid map<K, T> key"]
  vague: true
  causes: [{code: nightly-build}]

- texts: ["key 'D' not found"]
  causes: [{code: nan-spelling}]

- texts: [for decompress dialect, "Invalid enum data type `float8_e5m2`"]
  patterns: ['\(invalidargument\) unknown id']
  causes: [{code: unreadable}]

- texts: [float8_e5m2]
  vague: true
  causes: [{code: unreadable}]

# Weights.

- texts: [Deserialize to tensor failed, maybe the loaded file is not a paddle model, Expected version == 0U]
  variants:
    - {when: "1936876918", causes: [{code: weights-lfs-pointer}]}  # The pointer's first four letters, as a number.
  causes:
    - code: weights-mismatch
      cause: >-
        The .pdiparams is no weights file of an export. Most often it is a training checkpoint (.pdparams) that was
        renamed; it can also be a saved web page.
      remedy: Use the .pdiparams that was saved with this program, or load the checkpoint and export the model again.

- texts: [Load operator fail to open file, please check whether the model file is complete or damaged,
          "Expected static_cast<bool>(fin) == true"]
  causes:
    - &weights-missing
      code: weights-missing
      cause: The program has parameters, and their .pdiparams file is absent or was not named.
      check: "`pirfleet inspect MODEL` counts parameters under `weights`."
      remedy: >-
        Put the export's .pdiparams beside the program, under the same stem. A .pdparams is a training checkpoint, and
        renaming it will not do: load it and export the model again.
    - &no-parameters
      code: predictor-no-parameters
      check: "The predictor of 3.0.0 printed it, and `pirfleet inspect MODEL` says `weights  none`."

- patterns:
    - 'keyerror: ''[\w.]{1,200} \.[wb]_\d [\w.]{0,80}'''
    - '(no such file or directory:'' | not find params file path) [^'',]{0,300}? \.pdiparams (?!\.info)'
    - '\.pdiparams ''? (does not exist | not found)'
  causes: [*weights-missing]

- texts: [Cannot read tensor desc size, Expected is.good() == true, Cannot parse tensor desc, desc.ParseFromArray,
          "TensorDesc' because it is missing required fields"]
  causes:
    - {code: weights-cut-short, check: The .pdiparams is smaller than at its source.}
    - {code: weights-mismatch, check: "The .pdiparams is whole, but comes from another export."}
    - {code: parameter-repeated, check: "The model has two recurrent layers, and runs in the executor."}

- texts: [Not allowed to load partial data, Expected fin.eof() == true, Expected buffer->eof() == true]
  causes: [{code: weights-mismatch}]

- texts: [The model to be loaded is not complete]
  causes: [{code: weights-mismatch, cause: The weights or their .pdiparams.info belong to another program.}]

- texts: [The number of variables to be saved is 0, Expected out->size() > 0UL]
  causes:
    - &not-trainable {code: not-trainable, check: 'The program has `"trainable":false` near its start.'}
    - *no-parameters

- patterns:
    - 'saveorloadpirparameters .{0,100} boolattribute::data'
    - 'cannot find [\w.]{1,200} \.[wb]_\d\w{0,40}? in scope'
    - 'var should not be null .{0,200} pir_adaptor_util'
  causes: [{code: not-trainable}]
