"""For models of tables. An export fills in its own columns."""

import numpy as np

# In order: the name, what fills a gap (a number, or a category's place), and the categories.
COLUMNS: list[tuple[str, float, list[str]]] = []
GAPS = ("", "?", "NA", "N/A", "NaN", "nan", "<NA>", "null", "NULL")


def prepare(row: dict) -> np.ndarray:
    """From a row's cells by column name, as csv.DictReader or pandas gives them."""
    numbers: list[float] = []
    for name, usual, categories in COLUMNS:
        cell = "" if row[name] is None else str(row[name]).strip()
        if not categories:
            numbers.append(usual if cell in GAPS else float(cell))
            continue
        if cell not in categories:
            cell = categories[int(usual)] if cell in GAPS else cell.removesuffix(".0")
        if cell not in categories:
            raise ValueError(f"{name} must be one of {categories}, not {cell!r}.")
        numbers += [cell == category for category in categories]  # one-hot
    return np.array(numbers, np.float32)
