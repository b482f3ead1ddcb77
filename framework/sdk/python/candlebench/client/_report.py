"""Shows a report's page."""

import html
import webbrowser
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Report:
    """A result's report.html. A notebook shows it when it is the last thing in a cell."""

    path: Path
    height: int = 800
    """In pixels."""

    def open(self) -> None:
        """Show it in a browser."""
        webbrowser.open(self.path.as_uri())

    def _repr_html_(self) -> str:
        # Without the base, a link to a section would load the notebook's own address into the frame.
        page = self.path.read_text("utf-8").replace("<head>", '<head><base href="about:srcdoc">', 1)
        return (
            f'<iframe title="Report" sandbox="allow-scripts" style="width:100%;height:{self.height}px;border:0" '
            f'srcdoc="{html.escape(page)}"></iframe>'
        )
