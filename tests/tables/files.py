"""One made-up series and one survey, written as providers and spreadsheets write them."""

import zipfile

import numpy as np
import pandas as pd
import xarray as xr

_noise = np.random.default_rng(3).normal(size=(2, 121))
MONTHS = pd.date_range("1991-01-01", periods=120, freq="MS")
SERIES = pd.DataFrame(
    {
        "time": MONTHS.strftime("%Y-%m-%d"),
        "wind": _noise[0, 1:].round(2),
        "sst": (0.9 * _noise[0, :-1] + 0.3 * _noise[1, 1:]).round(2),
    }
)
GRABS = pd.DataFrame(
    {
        "station": ["Öresund", "Åresund", "007", "Île d’Yeu ‰"],
        "mud": [90.0, 5.5, 2.0, 30.0],
        "sand": [10.0, 94.5, 48.0, 50.0],
        "gravel": [0.0, 0.0, 50.0, 20.0],
    }
)


def pangaea(table, events=500):
    notes = "".join(f"\tST-{n} * LATITUDE: 54.1 * DEVICE: Grab, small\n" for n in range(events))
    head = f"/* DATA DESCRIPTION:\nCitation:\tA survey; 2001\nEvent(s):{notes}*/\n"
    return head + table.to_csv(sep="\t", index=False)


def with_row(table, row, **options):
    """With `row` under the header."""
    header, _, values = table.to_csv(index=False, **options).partition("\n")
    return f"{header}\n{row}\n{values}"


def buoy():
    head = "#YY  MM DD hh mm  wind   sst\n#yr  mo dy hr mn   m/s  degC\n"
    rows = zip(MONTHS, SERIES.wind, SERIES.sst, strict=True)
    return head + "".join(f"{t:%Y %m %d} 00 00 {a:5.2f} {b:5.2f}\n" for t, a, b in rows)


def buoy_dataset():
    """Of one place and depth, with a flag, as moorings are published."""
    days = (MONTHS - pd.Timestamp("1950-01-01")).days.to_numpy(float)
    flags = {"flag_values": np.int8([1, 4]), "flag_meanings": "good bad"}
    return xr.Dataset(
        {name: (("TIME", "DEPTH"), SERIES[[name]].to_numpy()) for name in ("wind", "sst")}
        | {"sst_qc": (("TIME", "DEPTH"), np.ones((len(days), 1), np.int8), flags)},
        {"TIME": ("TIME", days, {"units": "days since 1950-01-01"}), "DEPTH": [2.0], "lat": 54.0},
    )


def workbook(path, rows, from_1904=False):
    """A cell is text, a number, None, ("date", day number) or ("time", share of a day)."""

    def cell(value, place):
        if isinstance(value, tuple):
            style = 1 + ("date", "time").index(value[0])
            return f'<c r="{place}" s="{style}"><v>{value[1]}</v></c>'
        if isinstance(value, str):
            return f'<c r="{place}" t="inlineStr"><is><t>{value}</t></is></c>'
        return "" if value is None else f'<c r="{place}"><v>{value}</v></c>'

    sheet = "".join(
        f'<row r="{n}">{"".join(cell(v, f"{chr(65 + i)}{n}") for i, v in enumerate(row))}</row>'
        for n, row in enumerate(rows, 1)
    )
    kind = "application/vnd.openxmlformats-officedocument.spreadsheetml.worksheet+xml"
    parts = {
        "[Content_Types].xml": f'<Types><Override ContentType="{kind}"/></Types>',
        "xl/workbook.xml": f'<workbook><workbookPr date1904="{from_1904:d}"/><sheets>'
        '<sheet name="Grabs" sheetId="1" r:id="s"/></sheets></workbook>',
        "xl/_rels/workbook.xml.rels": '<Relationships><Relationship Id="s" Type="/worksheet" '
        'Target="worksheets/s.xml"/></Relationships>',
        "xl/styles.xml": '<styleSheet><cellXfs><xf numFmtId="0"/><xf numFmtId="14"/>'
        '<xf numFmtId="21"/></cellXfs></styleSheet>',
        "xl/worksheets/s.xml": f"<worksheet><sheetData>{sheet}</sheetData></worksheet>",
    }
    with zipfile.ZipFile(path, "w") as package:
        for name, text in parts.items():
            package.writestr(name, text)
    return path
