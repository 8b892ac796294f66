import gzip
import io
import json
import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import core
from core.command.main import run
from core.errors import LagwiseError
from tests.support import ROOT

from .files import assert_series, lines, read, usual, workbook

TEXT = "Date,Café\n" + lines("{t:%Y-%m-%d},{v}", "2021-03-01", "D")


def zipped(**members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def parquet(column):
    buffer = io.BytesIO()
    pq.write_table(pa.table({"y": column}), buffer, store_schema=False)
    return buffer.getvalue()


def ods(text):
    cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    rows = "".join(
        f"<table:table-row>{''.join(map(cell.format, line.split(',')))}</table:table-row>" for line in text.split()
    )
    spaces = " ".join(f'xmlns:{n}="urn:oasis:names:tc:opendocument:xmlns:{n}:1.0"' for n in ("office", "table", "text"))
    body = f'<table:table table:name="a">{rows}</table:table>'
    body = f"<office:body><office:spreadsheet>{body}</office:spreadsheet></office:body>"
    members = {"mimetype": "application/vnd.oasis.opendocument.spreadsheet", "META-INF/manifest.xml": "<manifest/>"}
    return zipped(**members, **{"content.xml": f"<office:document-content {spaces}>{body}</office:document-content>"})


@pytest.mark.parametrize(
    "content",
    [
        pytest.param(TEXT.encode("utf-16"), id="utf-16"),
        pytest.param(TEXT.encode("cp1252"), id="cp1252"),
        pytest.param(gzip.compress(TEXT.encode()), id="gzip"),
        pytest.param(zipped(readme="Notes. " * 500, logo=b"\x89PNG", data=TEXT), id="zip"),
        pytest.param(zipped(book=workbook(a=[line.split(",") for line in TEXT.split()])), id="zipped workbook"),
        pytest.param(ods(TEXT), id="ods"),
        pytest.param(Path(__file__).with_name("daily.xls").read_bytes(), id="xls"),
    ],
)
def test_the_content_decides_what_a_file_is(content):
    assert_series(read(content), "2021-03-01", "D", usual(), "Café")


def test_the_fullest_sheet_is_chosen_and_another_can_be_named():
    content = workbook(Short=[["Year", "a"], [2001, 1], [2002, 2]], Long=[line.split(",") for line in TEXT.split()])
    assert [read(content, **choice).target for choice in ({}, {"sheet": "short"}, {"target": "a"})] == [
        "Café",
        "a",
        "a",
    ]


def test_encoding_separator_and_header_row_can_be_overruled():
    content = ("Дата|Продажи\nx|z\n" + lines("{t:%Y-%m-%d}|{v}", "2021-03-01", "D")).encode("cp1251")
    assert read(content, encoding="cp1251", separator="bar", header_row=1).target == "Продажи"
    assert [read(content, encoding="cp1251", header_row=row).target for row in (2, 0)] == ["z", "Column 2"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "empty"),
        (b"\x89PNG\r\n\x1a\n" + bytes(50), "a picture"),
        (bytes(range(256)) * 4, "not a table"),
        (b"Date,Sales\n", "no rows of data"),
        (b"Date,Sales\n2021-01-01,5\n", "only one date"),
        (b"Name,Sales\nAnn,5\nBob,7\n", "No column holds dates"),
        (b"Date,Name\n2021-01-01,Ann\n2021-01-02,Bob\n", "No column holds numbers"),
        (gzip.compress(TEXT.encode())[:-20], "damaged"),
        (workbook(a=[[1]])[:300], "damaged"),
        (TEXT.encode() + b"2021-03-31,1,200\n", "Row 32 has more cells than the header, as if 1,200"),
        (b'[{"date": "2021-01-01", ', "JSON is broken at line 1"),
        (TEXT.replace("2021-03-05,", '2021-03-05,"').encode(), "Row 6 opens a quote"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_input_is_refused_with_its_cause(content, message):
    with pytest.raises(LagwiseError, match=message):
        read(content)


def test_a_missing_file_is_refused(tmp_path):
    with pytest.raises(LagwiseError, match="cannot be opened"):
        core.read(tmp_path / "absent.csv")


CAPPED = """
import resource, sys, time
resource.setrlimit(resource.RLIMIT_DATA, (2**30, 2**30))
resource.setrlimit(resource.RLIMIT_CPU, (40, 40))
from core import LagwiseError, read
for path in sys.argv[1:]:
    began = time.process_time()
    try:
        read(path)
    except LagwiseError as error:
        print(time.process_time() - began, error)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux caps all the memory of a process")
def test_input_past_a_limit_is_refused_within_two_seconds_and_a_gigabyte(tmp_path):
    far_corner = [[]] * 200_000 + [[None] * 16_000 + [1]]
    files = {
        "200 MB": b"",
        "Unpacked": gzip.compress(bytes(2**24), 1) * 100,
        "5,000,001 rows": b"d,y\n" + b"2021,1\n" * 5_000_001,
        "deeper than the limit of 20": b"[" * 21 + b"1" + b"]" * 21,
        "5,000,002 rows": b"[" + b"[1,2]," * 5_000_001 + b"[1,2]]",
        "cells": workbook(a=[[1], *far_corner]),
        "5,000,000": ("t,y\n" + "".join(lines("{t},1", f"{year}-01-01", "s", 9) for year in (2020, 2021))).encode(),
        "20,001 columns": b"1 " * 10**7 + b"\n2 3\n",
        "100,500,000 cells": (b"," * 200 + b"1\n") * 500_001,
        "list of over 5,000,000": b'{"y": [' + b"1," * 5_000_001 + b"1]}",
        "file is over the limit": parquet(pa.DictionaryArray.from_arrays([0] * 10**6, ["x" * 3_000])),
        "6,000,000 rows": parquet(pa.nulls(6_000_000, pa.int8())),
    }
    paths = [tmp_path / str(at) for at in range(len(files))]
    for path, content in zip(paths, files.values(), strict=True):
        path.write_bytes(content)
    with paths[0].open("wb") as sparse:
        sparse.truncate(200 * 2**20 + 1)
    # Each thread's buffers count against the cap, and the number of threads depends on the machine.
    one_thread = os.environ | {
        "OMP_NUM_THREADS": "1",
        "OPENBLAS_NUM_THREADS": "1",
        "ARROW_DEFAULT_MEMORY_POOL": "system",
    }
    command = [sys.executable, "-c", CAPPED, *paths]
    result = subprocess.run(command, cwd=ROOT, env=one_thread, capture_output=True, text=True, check=False)
    assert not result.returncode, result.stderr
    for expected, refusal in zip(files, result.stdout.splitlines(), strict=True):
        assert expected in refusal
        assert float(refusal.split()[0]) < 2


def test_the_command_overrules_the_reading(tmp_path, capsys):
    (file := tmp_path / "a.csv").write_text("d;y;x\n" + lines("{t:%d/%m/%Y};1.{v};{i}", "2021-01-01", "MS", 12))
    assert run(["inspect", str(file)]) == 2
    assert "date order" in capsys.readouterr().err
    flags = ["--date-order", "day-first", "--decimal", ",", "--separator", ";", "--role", "x=known"]
    assert run(["inspect", str(file), "--json", *flags]) == 0
    summary = json.loads(capsys.readouterr().out)
    assert (summary["step"], summary["sum"], summary["roles"]) == ("month", 12_000 + sum(usual(12)), {"x": "known"})
    assert run(["inspect", str(file), *flags]) == 0
    assert "Jan 2021 to Dec 2021, 12 months" in capsys.readouterr().out


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_utf_16_with_no_mark_is_refused_until_it_is_named(encoding):
    with pytest.raises(LagwiseError, match="name the encoding, such as utf-16-le"):
        read(TEXT.encode(encoding))
    assert_series(read(TEXT.encode(encoding), encoding=encoding), "2021-03-01", "D", usual(), "Café")
