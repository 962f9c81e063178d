"""The least that makes an .xlsx file. The benchmarks use this too."""

import io
import zipfile
from html import escape

SCHEMAS = "http://schemas.openxmlformats.org"
MAIN = f'xmlns="{SCHEMAS}/spreadsheetml/2006/main"'
LINKS = f"{SCHEMAS}/officeDocument/2006/relationships"


def workbook(sheets):
    """From the rows of each sheet, by its name. A cell is text or a number."""

    def cell(value):
        if isinstance(value, str):
            return f'<c t="inlineStr"><is><t>{escape(value)}</t></is></c>'
        return f"<c><v>{value}</v></c>"

    def links(targets):
        each = (
            f'<Relationship Id="r{n}" Type="{LINKS}/{t}" Target="{to}"/>' for n, t, to in targets
        )
        space = f"{SCHEMAS}/package/2006/relationships"
        return f'<Relationships xmlns="{space}">{"".join(each)}</Relationships>'

    numbered = list(enumerate(sheets, start=1))
    listed = "".join(f'<sheet name="{name}" sheetId="{n}" r:id="r{n}"/>' for n, name in numbered)
    book = f'<workbook {MAIN} xmlns:r="{LINKS}"><sheets>{listed}</sheets></workbook>'
    with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as file:
        file.writestr("_rels/.rels", links([(1, "officeDocument", "xl/workbook.xml")]))
        file.writestr("xl/workbook.xml", book)
        pages = [(n, "worksheet", f"worksheets/{n}.xml") for n, _ in numbered]
        file.writestr("xl/_rels/workbook.xml.rels", links(pages))
        for n, name in numbered:
            lines = enumerate(sheets[name], start=1)
            rows = "".join(f'<row r="{r}">{"".join(map(cell, row))}</row>' for r, row in lines)
            page = f"<worksheet {MAIN}><sheetData>{rows}</sheetData></worksheet>"
            file.writestr(f"xl/worksheets/{n}.xml", page)
    return content.getvalue()
