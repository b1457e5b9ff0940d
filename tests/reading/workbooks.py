"""Writes the same cells as xlsx, xls or ods."""

import datetime as dt
from typing import NamedTuple

from tests.support import library

FORMATS = {
    dt.date: "yyyy-mm-dd",
    dt.datetime: "yyyy-mm-dd hh:mm",
    dt.time: "hh:mm",
    dt.timedelta: "[h]:mm:ss",
}


class Code(int):
    """A number that is shown with five digits."""


class Clock(float):
    """Days that are shown as a time of day."""


class Error:
    """#N/A."""


class Formula(NamedTuple):
    """A formula with no saved value."""

    text: str


class Merged(NamedTuple):
    value: object
    n_rows: int


def write_workbook(path, sheets):
    {".xlsx": write_xlsx, ".xls": write_xls, ".ods": write_ods}[path.suffix](path, sheets)


def cells_of(rows):
    for row, cells in enumerate(rows):
        for column, cell in enumerate(cells):
            if cell is not None:
                yield row, column, *(cell if isinstance(cell, Merged) else (cell, 1))


def format_of(value):
    return {**FORMATS, Code: "00000", Clock: "hh:mm"}.get(type(value), "General")


def write_xlsx(path, sheets):
    book = library("openpyxl").Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row, column, value, n_rows in cells_of(rows):
            cell = sheet.cell(row + 1, column + 1)
            if isinstance(value, Formula):
                cell.value = f"={value.text}"
            else:
                cell.value = "#N/A" if isinstance(value, Error) else value
            cell.number_format = format_of(value)
            if n_rows > 1:
                sheet.merge_cells(f"{cell.coordinate}:{cell.column_letter}{row + n_rows}")
    book.save(path)


def write_xls(path, sheets):
    xlwt = library("xlwt")
    book = xlwt.Workbook()
    for name, rows in sheets.items():
        sheet = book.add_sheet(name)
        for row, column, value, n_rows in cells_of(rows):
            style = xlwt.easyxf(num_format_str=format_of(value))
            if isinstance(value, Error):
                sheet.row(row).set_cell_error(column, "#N/A!")
            elif isinstance(value, Formula):
                sheet.write(row, column, xlwt.Formula(value.text))
            elif isinstance(value, dt.timedelta):
                sheet.write(row, column, value / dt.timedelta(days=1), style)
            else:
                sheet.write(row, column, value, style)
            if n_rows > 1:
                sheet.merge(row, row + n_rows - 1, column, column)
    book.save(path)


def write_ods(path, sheets):
    tables = library("odf.table")
    book = library("odf.opendocument").OpenDocumentSpreadsheet()
    for name, rows in sheets.items():
        book.spreadsheet.addElement(table := tables.Table(name=name))
        for cells in rows:
            table.addElement(row := tables.TableRow())
            for cell in cells or [None]:
                row.addElement(ods_cell(*(cell if isinstance(cell, Merged) else (cell, 1))))
    book.save(path)


def ods_cell(value, n_rows):
    cell = library("odf.table").TableCell(**ods_attributes(value))
    if n_rows > 1:
        cell.setAttribute("numberrowsspanned", n_rows)
    if isinstance(value, Error):
        calc = "urn:org:documentfoundation:names:experimental:calc:xmlns:calcext:1.0"
        cell.setAttrNS(calc, "value-type", "error")
    if isinstance(value, Code | str):
        shown = f"{value:05}" if isinstance(value, Code) else value
        cell.addElement(library("odf.text").P(text=shown))
    return cell


def ods_attributes(value):
    if isinstance(value, dt.time):
        value = dt.timedelta(hours=value.hour, minutes=value.minute)
    if isinstance(value, dt.timedelta):
        hours, minutes = divmod(abs(value) // dt.timedelta(minutes=1), 60)
        return {"valuetype": "time", "timevalue": f"{'-' * (value.days < 0)}PT{hours}H{minutes}M0S"}
    if isinstance(value, dt.date):
        return {"valuetype": "date", "datevalue": value.isoformat()}
    if isinstance(value, bool):
        return {"valuetype": "boolean", "booleanvalue": str(value).lower()}
    if isinstance(value, int | float | Error):
        return {"valuetype": "float", "value": 0 if isinstance(value, Error) else value}
    if isinstance(value, Formula):
        return {"formula": f"of:={value.text}"}
    return {} if value is None else {"valuetype": "string"}
