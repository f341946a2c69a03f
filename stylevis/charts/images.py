"""A figure as a file. Kaleido draws it in the user's own Chrome or Chromium."""

from pathlib import Path
from typing import TYPE_CHECKING

from stylevis import files
from stylevis.errors import StyleVisError

if TYPE_CHECKING:
    import plotly.graph_objects as go

SUFFIXES = (".pdf", ".svg", ".png")
WIDTH = 760


def write(figure: "go.Figure", file: Path) -> None:
    import kaleido
    from kaleido.errors import ChromeNotFoundError

    options = {"format": file.suffix[1:].lower(), "width": WIDTH, "height": figure.layout.height}
    if options["format"] == "png":
        options["scale"] = 3
    try:
        # MathJax would be downloaded.
        content = kaleido.calc_fig_sync(figure, opts=options, kopts={"mathjax": False})
    except ChromeNotFoundError as error:
        raise StyleVisError(
            f"{file.name} is drawn by Chrome or Chromium, and neither was found. Install one, or run "
            "`plotly_get_chrome`. The dashboard's charts download without it."
        ) from error
    except Exception as error:  # Kaleido lets through whatever a browser's failure raises
        raise StyleVisError(
            f"{file.name} is drawn by Chrome or Chromium, which failed ({type(error).__name__}). Check that it "
            "starts, or name another in BROWSER_PATH. The dashboard's charts download without it."
        ) from error
    files.write_bytes(file, content)
