"""A figure that needs no pyplot, and so leaves no global state behind."""

import io
from pathlib import Path

import matplotlib
from matplotlib.figure import Figure

__all__ = ["Picture"]

# Text stays text, and the same picture gives the same bytes.
_SETTINGS = {"svg.fonttype": "none", "svg.hashsalt": "factored", "pdf.fonttype": 42, "savefig.bbox": None}
_METADATA = {"svg": {"Date": None, "Creator": None}, "pdf": {"CreationDate": None}, "png": {"Software": None}}


class Picture(Figure):
    """A matplotlib figure that shows itself in Jupyter, whatever backend is or is not active."""

    def write(self, target: Path | io.BytesIO, file_format: str) -> None:
        """Write the figure as ``svg``, ``png`` or ``pdf``."""
        with matplotlib.rc_context(_SETTINGS):  # type: ignore[arg-type,unused-ignore]
            self.savefig(target, format=file_format, metadata=_METADATA[file_format], dpi="figure")

    def _repr_png_(self) -> tuple[bytes, dict[str, int]]:
        self.write(buffer := io.BytesIO(), "png")
        return buffer.getvalue(), {"width": round(self.get_figwidth() * 96)}
