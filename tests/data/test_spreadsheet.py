import csv

import pandas as pd

from capsmodel.data.spreadsheet import csv_bytes


def test_numbers_stay_numbers_and_formulas_stay_text():
    numbers = ["-1", "-1,3", "-1e-3", "+.5", "-1,234.5", "-5%"]
    formulas = ["=1+1", "-1+1", "+A1", "@SUM(A1)", " =1", "\n=1", "\t1", "-1e3*2", "\uff1d1"]
    content = csv_bytes(pd.DataFrame({"=x": [*numbers, *formulas]})).decode("utf-8-sig")
    cells = [row[0] for row in csv.reader(content.splitlines(keepends=True))]
    assert cells == ["'=x", *numbers, *(f"'{formula}" for formula in formulas)]
