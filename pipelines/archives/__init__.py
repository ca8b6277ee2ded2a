"""Read an archive as if it were a folder, and write it again with some members changed. Nothing is unpacked by name."""
