"""Users' text stays text in a chart."""

import html


def chart_text(text: object) -> str:
    """`text` for Plotly, which reads HTML in names, ticks, titles and hover text, and %{...} in templates."""
    return html.escape(str(text), quote=False).replace("%{", "&#37;{")
