"""Files in the manner of real publishers. The numbers are made up."""

import json

import pandas as pd
import pytest

from .files import assert_series, lines, read, workbook
from .pieces import (
    DAILY,
    DAYS,
    EPOCHS,
    GERMAN,
    HOURLY,
    MONTHLY,
    MONTHS,
    QUARTERLY,
    TRADING,
    WEEKLY,
    YEARLY,
    V,
    rows,
    spaced,
    years,
)

EXPORTS = {
    "observatory text with comments": (
        "# Use of these data: 2021 release\n#\n# Missing months are -99.99\n#\n"
        "#            decimal     average   interpolated    trend    #days\n"
        "#             date                             (season corr)\n"
        + "2018  12    2018.958      -99.99      314.50      315.00     -1\n"
        + "".join(
            f"{2019 + i // 12}  {i % 12 + 1:2}    {2019 + (i + 0.5) / 12:.3f}      {V[i]:.2f}      {V[i] + 1:.2f}"
            f"      {300 + i:.2f}     {20 + i % 9}\n"
            for i in range(36)
        ),
        MONTHLY,
        "average",
    ),
    "commented header": (
        "# Global means\n# year month decimal average unc\n"
        + lines("  {t.year} {t.month} 2019.5 {v} 0.1{i}", *MONTHLY),
        MONTHLY,
        "average",
    ),
    "weather station text": (
        "Northfield\nLocation 507800E 176700N, Lat 51.479 Lon -0.449, 25m amsl\nEstimated data is marked with a *.\n"
        "   yyyy  mm   tmax    tmin      af    rain\n              degC    degC    days      mm\n"
        + lines("   {t.year}  {t.month:2}  {v}.0*    3.{i:02}     ---    {i:2}.5", "2019-01-01", "MS", 35)
        + f"   2021  12  {V[35]}     3.10       2    20.5  Provisional\n",
        MONTHLY,
        "tmax",
    ),
    "buoy text with two header lines": (
        "#YY  MM DD hh mm WSPD  WVHT\n#yr  mo dy hr mn  m/s     m\n" + lines("{t:%Y %m %d %H %M}  {v} 99.00", *HOURLY),
        HOURLY,
        "WSPD",
    ),
    "climate index with a line of years on top": (
        " 2019 2021\n" + spaced(*years(3, 12)) + "  -99.99\n  An index from a laboratory\n",
        MONTHLY,
        None,
    ),
    "spaced grid": ("Rainfall (mm)\n\n" + spaced(["Year", *MONTHS], *years(3, 12)), MONTHLY, None),
    "grid with a short last year": (
        spaced(["year", *MONTHS, "ann"], *[[*row, 999] for row in years(2, 12)], [*years(3, 12)[2][:5], *[""] * 8, 5]),
        ("2019-01-01", "MS", 28),
        None,
    ),
    "grid with its header repeated": (
        spaced(*([["Year", *MONTHS, "Year"], [*years(3, 12)[0], 2019], []]), ["Year", *MONTHS, "Year"])
        + spaced(*[[*row, row[0]] for row in years(3, 12)[1:]]),
        MONTHLY,
        None,
    ),
    "months down and years across": (
        rows(
            ["Monat", 2019, 2020, 2021], *[[m, *V[i:36:12]] for i, m in enumerate(GERMAN)], ["Summe", 1, 2, 3], mark=";"
        ),
        MONTHLY,
        None,
    ),
    "numbered months across": (rows(["Year", *range(1, 13)], *years(3, 12)), MONTHLY, None),
    "quarters across": (rows(["", "Qtr1", "Qtr2", "Qtr3", "Qtr4"], *years(3, 4)), QUARTERLY, None),
    "fiscal years by month": (
        rows(["Year", *MONTHS[3:], *MONTHS[:3]], *[[f"{y}/{y - 1999}", *r] for y, *r in years(3, 12)]),
        ("2019-04-01", "MS", 36),
        None,
    ),
    "hours across": (
        rows(["Date", *(f"H{h}" for h in range(1, 25))], *[[DAYS[d], *V[24 * d : 24 * d + 24]] for d in range(3)]),
        HOURLY,
        None,
    ),
    "clock times across": (
        rows(["Day", *(f"{h}:00" for h in range(24))], *[[DAYS[d], *V[24 * d : 24 * d + 24]] for d in range(3)]),
        HOURLY,
        None,
    ),
    "days across": (
        rows(["Year", "Month", *range(1, 32)], [2021, 1, *V[:31]], [2021, 2, *V[31:59], "", "", ""]),
        ("2021-01-01", "D", 59),
        None,
    ),
    "years over quarters": (
        rows(["", 2019, "", "", "", 2020, "", "", "", 2021], ["Item", *["Q1", "Q2", "Q3", "Q4"] * 3], ["GDP", *V[:12]]),
        QUARTERLY,
        None,
    ),
    "one row across": (rows(["Month", *DAYS], ["Sales", *V[:30]]), DAILY, None),
    "flagged cells with labels in one column": (
        rows(
            ["freq,unit,geo\\TIME_PERIOD", *(f"{year} " for year in range(2012, 1999, -1))],
            ["A,EUR,AT", *(f"{v} {'p' * (i < 2)}" for i, v in enumerate(V[11::-1])), ": "],
            ["A,EUR,BE", *[": c"] * 6, *["5.5 be"] * 7],
            mark="\t",
        ),
        YEARLY,
        None,
    ),
    "labour office with annual averages": (
        "Series ID,Year,Period,Value\n"
        + "".join(f"CU00,{y},M{m + 1:02},{v}\n" for y, *r in years(3, 12) for m, v in enumerate([*r, 1])),
        MONTHLY,
        "Value",
    ),
    "year written once": (
        "Tabelle 61111\nIndex;;\n;;Index\n;;2020=100\n"
        + "".join(f"{2019 + i // 12 if i % 12 == 0 else ''};{GERMAN[i % 12]};{V[i]:.0f},0\n" for i in range(36))
        + "__________\n© Amt, 2022\nStand: 01.02.2022 / 10:00:00\n",
        MONTHLY,
        "Index",
    ),
    "statistics table with many codes": (
        '"REF_DATE","GEO","UOM_ID","SCALAR_ID","VECTOR","COORDINATE","VALUE","STATUS","DECIMALS"\n'
        + lines('"{t:%Y-%m}","Canada","17","0","v41","2.2","{v}","","1"', *MONTHLY),
        MONTHLY,
        "VALUE",
    ),
    "central bank with rows of metadata": (
        ",BBEX3.D.USD,BBEX3.D.USD_FLAGS\n,Euro reference rate,\nunit,USD,\nlast update,2021-04-01 16:00:00,\n"
        + lines("{t:%Y-%m-%d},{v},", *DAILY),
        DAILY,
        None,
    ),
    "energy office with a month 13": (
        "MSN,YYYYMM,Value,Column_Order\n"
        + "".join(f"TE,{y}{m + 1:02},{v},1\n" for y, *r in years(3, 12) for m, v in enumerate([*r, 1])),
        MONTHLY,
        "Value",
    ),
    "broker with dollars": (
        "Date,Close/Last,Volume,Open\n" + lines("{t:%m/%d/%Y},${v}.00,{i}500,$1{i}.25", *TRADING),
        TRADING,
        "Close/Last",
    ),
    "broker with volumes in millions": (
        '"Date","Price","Open","Vol.","Change %"\n'
        + lines('"{t:%b %d, %Y}","{v}.00","1,0{i:02}.5","1.{i}M","-0.{i}%"', *TRADING),
        TRADING,
        "Price",
    ),
    "trading terminal": (
        "<DATE>\t<TIME>\t<OPEN>\t<CLOSE>\t<VOL>\n" + lines("{t:%Y.%m.%d}\t{t:%H:%M:%S}\t1.{i}\t{v}\t{i}7", *HOURLY),
        HOURLY,
        "<CLOSE>",
    ),
    "two tickers": (
        "Price,Close,Close,Open,Open\nTicker,AA,BB,AA,BB\nDate,,,,\n"
        + lines("{t:%Y-%m-%d},{v},2{i},3{i},4{i}", *TRADING),
        TRADING,
        "Close AA",
    ),
    "exchange with a web address on top": (
        "https://data.example\nunix,date,symbol,open,close\n" + lines("16145{i:05},{t},BTC/USD,5.{i},{v}", *HOURLY),
        HOURLY,
        "close",
    ),
    "factor library with a second table": (
        "This file was created using the 202201 database.\n\n,Mkt-RF,SMB\n"
        + lines("{t:%Y%m},  {v}.00,   -0.{i}", *MONTHLY)
        + "\n Annual Factors: January-December\n,Mkt-RF,SMB\n2019, 1.5, 2.5\n2020, 1.6, 2.1\n\nCopyright 2022\n",
        MONTHLY,
        "Mkt-RF",
    ),
    "market with a range for each hour": (
        '"MTU (CET)","Day-ahead Price [EUR/MWh]","Currency"\n'
        + lines('"{t:%d.%m.%Y %H:%M} - {t:%d.%m.%Y %H}:59","{v}","EUR"', *HOURLY),
        HOURLY,
        "Day-ahead Price [EUR/MWh]",
    ),
    "hour ending": (
        "\\\\Hourly Demand Report,,\n\\\\For 2021,,\nDate,Hour,Demand\n"
        + "".join(f"{DAYS[i // 24]},{i % 24 + 1},{V[i]}\n" for i in range(72)),
        HOURLY,
        "Demand",
    ),
    "midnight as 24:00": (
        "Hour Ending,COAST\n" + "".join(f"03/{13 + i // 24}/2021 {i % 24 + 1:02}:00,{V[i]}\n" for i in range(72)),
        ("2021-03-13 01:00", "h", 72),
        "COAST",
    ),
    "settlement periods": (
        "SETTLEMENT_DATE,SETTLEMENT_PERIOD,ND\n"
        + "".join(f"{1 + i // 48:02}-MAR-2021,{i % 48 + 1},{V[i]}\n" for i in range(144)),
        ("2021-03-01", "30min", 144),
        "ND",
    ),
    "hour ranges beside the date": (
        "Date;Hours;SE3\n"
        + "".join(f"{13 + i // 24}-03-2021;{i % 24:02} - {(i + 1) % 24:02};{V[i]}\n" for i in range(72)),
        ("2021-03-13", "h", 72),
        "SE3",
    ),
    "clock with am and pm": (
        "When,Calls\n" + lines("{t:%m/%d/%Y %I:%M:%S %p},{v}", "2021-03-13", "h", 72),
        ("2021-03-13", "h", 72),
        "Calls",
    ),
    "weather service with padded cells": (
        "STATIONS_ID;MESS_DATUM;QN_9;TT_TU;eor\n" + lines("        433;{t:%Y%m%d%H};    3;  {v};eor", *HOURLY),
        HOURLY,
        "TT_TU",
    ),
    "weather service with a commented header": (
        "# SOURCE: an institute\n# STN  LON(east)  LAT(north)\n# 260  5.180  52.100\n# TG : mean temperature\n"
        "# STN,YYYYMMDD,   TG,   RH\n\n" + lines("  260,{t:%Y%m%d},  {v},   {i}", *DAILY),
        DAILY,
        "TG",
    ),
    "weather with a table of the place on top": (
        "latitude,longitude,elevation,timezone\n52.52,13.42,38.0,GMT\n\ntime,temperature_2m (°C)\n"
        + lines("{t:%Y-%m-%dT%H:%M},{v}", *HOURLY),
        HOURLY,
        "temperature_2m (°C)",
    ),
    "day of the year": (
        "-BEGIN HEADER-\nDates: 03/01/2021 through 03/30/2021\n-END HEADER-\nYEAR,DOY,T2M\n"
        + lines("{t:%Y,%j},{v}", *DAILY),
        DAILY,
        "T2M",
    ),
    "station number and date parts": (
        "Product code,Station number,Year,Month,Day,Rainfall amount (millimetres),Quality\n"
        + lines("IDC9,086071,{t:%Y,%m,%d},{v},Y", *DAILY),
        DAILY,
        "Rainfall amount (millimetres)",
    ),
    "no header and date parts": (lines("{t:%Y;%m};2019.5; {v}; -1.0;1", *MONTHLY), MONTHLY, "Column 4"),
    "no header": (lines("{t:%Y-%m-%d},{v}", *DAILY), DAILY, "Column 2"),
    "years with no header": (lines("{t:%Y} {v}", *YEARLY), YEARLY, "Column 2"),
    "row names and a year fraction": (
        '"","time","value"\n' + "".join(f'"{i + 1}",{2019 + i / 12:.5f},{V[i]}\n' for i in range(36)),
        MONTHLY,
        "value",
    ),
    "months after a point": (
        "Date,P\n" + "".join(f"{2019 + i // 12 + (i % 12 + 1) / 100:g},{V[i]}\n" for i in range(36)),
        MONTHLY,
        "P",
    ),
    "year and week": ("Year,Week,Cases\n" + lines("{t:%G,%V},{v}", *WEEKLY), WEEKLY, "Cases"),
    "year and week in one": ("year_week,cases\n" + lines("{t:%G-%V},{v}", *WEEKLY), WEEKLY, "cases"),
    "year and quarter": ("Year,Quarter,GDP\n" + lines("{t.year},Q{t.quarter},{v}", *QUARTERLY), QUARTERLY, "GDP"),
    "fiscal years": ("Year,Spend\n" + "".join(f"{2001 + i}-{i + 2:02},{V[i]}\n" for i in range(12)), YEARLY, "Spend"),
    "serials": ("Date,Sales\n" + "".join(f"{44256 + i},{V[i]}\n" for i in range(30)), DAILY, "Sales"),
    "serials with hours": ("Stamp,kW\n" + "".join(f"{44256 + i / 24:.5f},{V[i]}\n" for i in range(72)), HOURLY, "kW"),
    "separator line and totals": (
        "sep=;\nDatum;Umsatz\n" + lines("{t:%d.%m.%y};{v},00 €", *DAILY) + "Gesamt;3.300,00 €\n",
        DAILY,
        "Umsatz",
    ),
    "table with bars": ("| Day | Sales |\n|---|---|\n" + lines("| {t:%A, %d %B %Y} | {v} |", *DAILY), DAILY, "Sales"),
    "printed table": (
        "Date        Net sales\n----------  ---------\n" + lines("{t:%d %b %Y}       {v}", *DAILY),
        DAILY,
        "Net sales",
    ),
    "log with single spaces": ("time load\n" + lines("{t} {v}", *HOURLY), HOURLY, "load"),
    "quoted cells between spaces": ('"date" "x"\n' + lines('"{i}" "{t:%Y-%m-%d}" {v}', *DAILY), DAILY, "x"),
    "row names with no heading": ("date,x\n" + lines("{i},{t:%Y-%m-%d},{v}", *DAILY), DAILY, "x"),
    "bank statement": (
        "Konto;DE123\nZeitraum:;01.03.2021 - 30.03.2021\n\nBuchungstag;Wertstellung;Text;Betrag (EUR)\n"
        + lines("{t:%d.%m.%Y};{t:%d.%m.%Y};Kauf {i};{v},00", *DAILY),
        DAILY,
        "Betrag (EUR)",
    ),
    "clock with points": ("Date;Time;CO;;\n" + lines("{t:%d/%m/%Y};{t:%H.%M.%S};{v},0;;", *HOURLY), HOURLY, "CO"),
    "logger with a record number": (
        '"TOA5","Site","Logger"\n"TIMESTAMP","RECORD","AirT"\n"TS","RN","Deg C"\n' + lines('"{t}",{i},{v}', *HOURLY),
        HOURLY,
        "AirT",
    ),
    "overlapping seasons": (
        "SEAS YR ANOM\n" + "".join(f"{'DJFMAMJJASONDJ'[i % 12 :][:3]} {2019 + i // 12} {V[i]}\n" for i in range(36)),
        MONTHLY,
        "ANOM",
    ),
    "records under a key": (
        json.dumps(
            {
                "count": 30,
                "observations": [
                    {"realtime_start": "2022-01-01", "date": d, "value": str(v)} for d, v in zip(DAYS, V, strict=False)
                ],
            }
        ),
        DAILY,
        "value",
    ),
    "records after a page of metadata": (
        json.dumps(
            [
                {"page": 1},
                [{"country": {"id": "AT"}, "date": str(2001 + i), "value": V[i], "decimal": 0} for i in range(12)],
            ]
        ),
        YEARLY,
        "value",
    ),
    "records keyed by date": (
        json.dumps(
            {
                "Meta": {"Symbol": "A"},
                "Series": {d: {"1. open": "1", "4. close": v} for d, v in zip(DAYS, V, strict=False)},
            }
        ),
        DAILY,
        "4. close",
    ),
    "columns as lists": (
        json.dumps({"units": {"time": "iso"}, "daily": {"time": DAYS, "rain": V[:30]}}),
        DAILY,
        "rain",
    ),
    "columns at several depths": (
        json.dumps(
            {"chart": {"result": [{"timestamp": EPOCHS, "indicators": {"quote": [{"close": V[:30], "low": V[1:31]}]}}]}}
        ),
        DAILY,
        "close",
    ),
    "pairs": (json.dumps({"prices": [[1_000 * t, v] for t, v in zip(EPOCHS, V, strict=False)]}), DAILY, None),
    "rows with their names beside them": (
        json.dumps({"dataset": {"column_names": ["Date", "Rate"], "data": list(zip(DAYS, V, strict=False))}}),
        DAILY,
        "Rate",
    ),
    "series that each hold records": (
        json.dumps(
            {
                "series": [
                    {
                        "id": n,
                        "data": [
                            {"year": 2019 + i // 12, "period": f"M{i % 12 + 1:02}", "value": V[i]} for i in range(36)
                        ],
                    }
                    for n in "AB"
                ]
            }
        ),
        MONTHLY,
        "value",
    ),
    "pandas columns": (pd.DataFrame({"y": V[:30]}, pd.DatetimeIndex(DAYS)).to_json(date_format="iso"), DAILY, "y"),
    "json lines": (lines('{{"ts": "{t}", "meter": {{"kwh": {v}}}}}', *HOURLY), HOURLY, "meter.kwh"),
    "workbook with notes first": (
        workbook(
            Notes=[["Read me"], ["Updated", "2021-05-01"]],
            Data=[[], ["", "Daily sales"], [], ["", "Day", "Sales"]]
            + [["", day.to_pydatetime(), v] for day, v in zip(pd.DatetimeIndex(DAYS), V, strict=False)]
            + [["", "Total", 3300]],
        ),
        DAILY,
        "Sales",
    ),
    "workbook with years across": (
        workbook(
            Sheet=[
                ["Last updated:", "01/02/2022 23:00"],
                [],
                ["TIME", *(c for y in range(2001, 2013) for c in (y, ""))],
                ["GEO (Labels)"],
                ["Austria", *(c for v in V[:12] for c in (v, "p"))],
                ["Belgium", *([":", ""] * 11), 4],
                [],
                ["Special value"],
                [":", "not available"],
            ]
        ),
        YEARLY,
        None,
    ),
}


@pytest.mark.parametrize("kind", EXPORTS)
def test_an_export_is_read_with_no_questions(kind):
    content, (start, freq, count), target = EXPORTS[kind]
    data = read(content)
    assert_series(data, start, freq, V[:count])
    assert target in (None, data.target)
