"""Every row of an uploaded table is answered, and the table can be taken home."""

from pathlib import PurePath

import streamlit as st

from mlp_core.caching import remembered
from mlp_core.data.description import Dataset
from mlp_core.exports.answers import AnsweredTable, answer_table
from mlp_core.numbers import part_of
from mlp_core.ui.inputs import Source, table
from mlp_core.ui.kit.library import Choice
from mlp_core.ui.kit.names import slug
from mlp_core.ui.predict.words import name_of
from mlp_core.ui.widgets.errors import explained
from mlp_core.ui.widgets.layout import download_button
from mlp_core.ui.widgets.markup import tag, text


@explained()
def offer_answered_table(dataset: Dataset, choices: list[Choice], source: Source) -> None:
    if source is not table.SOURCES["Upload"] or not (file := table.uploaded(dataset)):
        return
    name, content = file
    with st.spinner("Answering every row"):
        answered, scores = _answered(dataset, tuple(choices), content)
    download_button(
        "Download all the answers",
        answered.to_csv,
        f"{slug(PurePath(name).stem)}-answered.csv",
        mime="text/csv",
        width="stretch",
    )
    total = len(answered.sheet.lines) + len(answered.sheet.unread)
    count = len(answered.sheet.lines) - len(answered.faults)
    words = f"Your table as a CSV, with answers for {part_of(count, total)} row{'s' * (total > 1)}."
    text(
        words, " Its last column says what is wrong with the others." * (count < total), muted=True
    )
    for model, score in scores.items():
        text(tag("b", f"{model}: "), score, muted=True)


@remembered
def _answered(
    dataset: Dataset, choices: tuple[Choice, ...], content: bytes
) -> tuple[AnsweredTable, dict[str, str]]:
    models = {name_of(choice, choice.model).short: choice.model for choice in choices}
    answered = answer_table(dataset, models, content)
    return answered, answered.scores()
