import re

import numpy as np

from capsmodel.plots.charts.maps import FAINT, Colouring, cells, enlarged

POINTS = np.column_stack([np.arange(101), np.arange(101) % 2]).astype(np.float32)
CLASSES = Colouring("Class", np.where(POINTS[:, 1], "odd", "even"), {"even": "blue", "odd": "orange"})


def dots(figure):
    """The colour of the dot at each position."""
    paths = [shape for shape in figure.layout.shapes if shape.type == "path"]
    return {
        (float(x), float(y)): shape.line.color for shape in paths for x, y in re.findall("M(.*?),(.*?)Z", shape.path)
    }


def test_the_page_and_the_export_give_each_point_its_colour():
    figure = enlarged(POINTS, CLASSES, np.arange(101) >= 90)
    exported = {
        round(100 * x): (trace.marker.color, symbol)
        for trace in figure.data
        for x, symbol in zip(trace.x, trace.marker.symbol, strict=True)
    }
    assert exported == {row: (("blue", "orange")[row % 2], ("circle", "diamond")[row >= 90]) for row in range(101)}
    assert {row: colour for colour, rows in CLASSES.groups() for row in rows} == {k: v[0] for k, v in exported.items()}


def test_a_statistic_runs_through_the_scale_and_a_constant_one_has_one_colour():
    def colours(values):
        drawn = dots(cells({"one": POINTS}, Colouring("Nodes", values), columns=1, height=100))
        return [drawn[position] for position in sorted(drawn)]

    shades = colours(np.arange(101.0))
    assert (len(shades), shades[0], shades[-1]) == (101, "rgb(106, 61, 154)", "rgb(216, 210, 25)")
    assert len(set(colours(np.ones(101)))) == 1


def test_unmeasured_graphs_are_faint_and_errors_have_zero_in_the_middle():
    errors = Colouring("Error", np.where(np.arange(101) < 10, np.nan, np.arange(101) - 30.0), signed=True)
    figure = cells({"one": POINTS}, errors, columns=1, height=100)
    assert list(dots(figure).values()).count(FAINT) == 10
    (scale,) = (trace.marker for trace in figure.data if trace.marker.colorbar.title.text == "Error")
    assert scale.cmin == -scale.cmax < -60
