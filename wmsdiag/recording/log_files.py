"""This goes when its importers have switched."""

from wmsdiag.logs.capture.recorded import LOG_FILES, files_in, folders_of, with_texts

__all__ = ["LOG_FILES", "files_in", "folders_of", "with_texts"]
