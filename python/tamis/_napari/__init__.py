"""The plugin for napari, which `napari.yaml` declares."""

from tamis._napari.reading import get_reader
from tamis._napari.writing import write_channels, write_labels

__all__ = ["get_reader", "write_channels", "write_labels"]
