"""The `.ember` model file."""

from emberwatch.modelfile.archive import ModelFile, read_model_file, write_model_file

__all__ = ["ModelFile", "read_model_file", "write_model_file"]
