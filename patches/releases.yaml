# Programs that read a release's files without being Paddle. Each is a target of `--to`.
# What each gets right is in targets/<name>.yaml.
#   release     whose signatures it reads, or from which its .pdmodel is translated
#   format      the kind of program file; by default json
consumers:
  openvino: {release: "3.0.0", format: pdmodel}
  # It reads the attribute types of 3.2, whichever Paddle is installed beside it.
  paddle2onnx-2.1: {release: "3.2.2"}

# Sources only. The signatures of each are stored as they differ from those of the next.
prereleases:
  - {name: "3.0.0b2", file_version: 1, unreadable: [1.a_layout]}
  - {name: "3.0.0rc0", file_version: 1, unreadable: [1.a_layout]}
  - {name: "3.0.0rc1", file_version: 1, unreadable: [1.a_layout]}

# Oldest first. `pirfleet patch signatures` appends to this list.
#   file_version    the stamp that the release writes
#   unreadable      attribute tags that its loader refuses
#   loads_nightly   whether it loads files stamped version 0
releases:
  - name: "3.0.0"
    file_version: 1
    unreadable: [1.a_layout]
  - name: "3.1.0"
    file_version: 2
  - name: "3.1.1"
    file_version: 2
    loads_nightly: true
  - name: "3.2.0"
    file_version: 3
  - name: "3.2.1"
    file_version: 3
  - name: "3.2.2"
    file_version: 3
  - name: "3.3.0"
    file_version: 4
  - name: "3.3.1"
    file_version: 4
