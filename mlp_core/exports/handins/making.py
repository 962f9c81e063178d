"""Pack runs as a hand-in: the table, the plots, the best model and its code."""

import csv
import io
import zipfile
from collections.abc import Sequence

from msgspec.structs import replace

from mlp_core.data.datasets import is_available
from mlp_core.data.description import MAX_LABEL_LENGTH
from mlp_core.data.names import one_line
from mlp_core.errors import LabError
from mlp_core.experiments.search.plan import describe
from mlp_core.experiments.search.results import (
    Combination,
    combinations,
    ranked_on,
    standing,
    verdict,
)
from mlp_core.experiments.search.tables import runs_csv
from mlp_core.exports import export_model, loading_code
from mlp_core.exports.handins.report import Entry, curve_charts, search_chart, web_page
from mlp_core.exports.script.course import course_of_run
from mlp_core.exports.script.data_file import data_megabytes, data_name
from mlp_core.exports.script.saving import STEM, script_files
from mlp_core.exports.script.writing import training_script
from mlp_core.models.model import Model
from mlp_core.models.tasks import METRICS, MetricName
from mlp_core.numbers import amount
from mlp_core.runs.registry import run_model
from mlp_core.runs.run import ACTIVE, Run
from mlp_core.runs.store import Store
from mlp_core.setting import as_text
from mlp_core.training.scoring import with_test_scores

SUMMARY, MODEL, PLOTS = "README.txt", "model.safetensors", "plots.html"
ANSWER, NAME_LINE = "answer.txt", "Name: "  # its first line, and then the written answer
MAX_ANSWER_LENGTH = 5000
CLAIMS = ("Validation", "Test")  # lines of the summary, which go on with the metric's title
DECIMALS = 6  # of a share, in a table
MOST_DATA_MB = 1  # so that a whole class's hand-ins fit into one upload

CONTENTS = {
    ANSWER: "The student's name and written answer.",
    "runs.csv": "Every run, with its settings. Only the chosen one has a test score.",
    "combinations.csv": "Each combination of settings, the best first, over its seeds.",
    PLOTS: "The charts, for a browser that is online.",
    MODEL: "The chosen run's model.",
    "predict.py": "Loads that model, and prepares an input for it.",
    f"{STEM}.py": "Trains that model again, without MLP Lab.",
    data_name(STEM): f"The examples that {STEM}.py reads.",
}
WITHOUT_DATA = f"""The examples that {STEM}.py reads are left out, to keep this file small.
To get them, open the Runs page of MLP Lab, upload this ZIP, and choose {STEM}.py under Download.
Or have the command line write the program again, with its data:

    mlp-lab export {MODEL} again.py"""


def obstacle(runs: Sequence[Run]) -> str:
    """Why these runs make no hand-in; empty if they do."""
    if any(run.status in ACTIVE for run in runs):
        return "Some of these runs are still training. Wait for them, or stop them."
    if len({run.dataset.fingerprint for run in runs}) > 1:
        return "A hand-in compares runs on one version of one data set, and these have several."
    if all(run.best.val_score is None for run in runs):
        return "A hand-in needs a run with a validation score."
    if len({run.metric for run in runs if run.best.val_score is not None}) > 1:
        return "A hand-in compares runs by one kind of score, and these have several."
    return ""


def hand_in(store: Store, runs: Sequence[Run], student: str = "", answer: str = "") -> bytes:
    """The model is the best on validation. In a search, it is the best of the best combination."""
    if reason := obstacle(runs):
        raise LabError(reason)
    search = runs[0].search if len({run.entry for run in runs}) == 1 < len(runs) else None
    ranked = combinations(runs) if search else []
    files: dict[str, str | bytes] = {}
    if search and ranked[0].validation:
        chosen = ranked[0].best_run
        entries: list[Entry] = [
            (describe(c.settings), c.ranked_runs or c.runs[:1]) for c in ranked if c.runs
        ]
        choice = f"{describe(ranked[0].settings)} has the best mean {ranked_on(chosen)}"
        choice += f", {ranked[0].validation.show(chosen.metric)}. {verdict(ranked)}"
        files["combinations.csv"] = _combinations_csv(ranked, chosen.best.metric)
        charts = search_chart(store, ranked)
    else:
        charts = {}
        ordered = sorted(runs, key=standing, reverse=True)
        chosen, entries = ordered[0], [(f"#{run.number} {run.name}", [run]) for run in ordered]
        choice = f"It is the best of {len(runs)} runs on validation." * (len(runs) > 1)
    model = _tested(run_model(store, chosen))
    files["runs.csv"] = runs_csv(
        store, [_scored(run, model if run.id == chosen.id else None) for run in runs]
    )
    headline = _headline(chosen, model, choice)
    if charts := charts | curve_charts(store, entries):
        files[PLOTS] = web_page(headline, charts)
    files |= {MODEL: export_model(model, "safetensors"), "predict.py": loading_code(model, MODEL)}
    code, remark = _code(store, chosen)
    files |= code
    if (student := one_line(student, MAX_LABEL_LENGTH)) or answer.strip():
        lines = [NAME_LINE + student, "", *answer.strip().splitlines()]
        files[ANSWER] = "\r\n".join(lines).encode("utf-8-sig", errors="replace")
    listed = (f"{name:19}{about}" for name, about in CONTENTS.items() if name in files)
    summary = "\n\n".join(filter(None, (headline, "\n".join(listed), remark)))
    files[SUMMARY] = f"{summary}\n".replace("\n", "\r\n")
    with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, file in files.items():
            archive.writestr(name, file)
    return content.getvalue()


def _tested(model: Model) -> Model:
    """The runs of a search have not seen the test set."""
    if not is_available(model.dataset):
        return model
    return model.with_card(replace(model.card, metrics=with_test_scores(model)))


def _scored(run: Run, tested: Model | None) -> Run:
    """As the table shows it: with the test scores of the chosen model, and of no other."""
    untested = replace(run.best, test_accuracy=None, test_score=None, test_rmse=None)
    return replace(run, checkpoints={"best": tested.card.metrics if tested else untested})


def _combinations_csv(ranked: Sequence[Combination], metric: MetricName) -> bytes:
    """It holds settings and numbers only, so no cell can be taken for a formula."""
    file = io.StringIO()
    writer = csv.writer(file)
    writer.writerow([*ranked[0].settings, "status", "seeds", f"val_{metric}", f"val_{metric}_sd"])
    for cell in ranked:
        if cell.state != "deleted":
            scores = [x and round(x, DECIMALS) for x in cell.validation or (None, None)]
            writer.writerow(
                [*map(as_text, cell.settings.values()), cell.state, len(cell.first_folds), *scores]
            )
    return file.getvalue().encode("utf-8-sig")


def _code(store: Store, run: Run) -> tuple[dict[str, bytes], str]:
    """The files, and what had to be left out."""
    try:
        course = course_of_run(store, run)
    except LabError as error:  # an upload from elsewhere
        return {}, f"There is no {STEM}.py. {error}"
    if is_available(run.dataset) and data_megabytes(course.recipe) <= MOST_DATA_MB:
        return script_files(course), ""
    return {f"{STEM}.py": training_script(course).encode()}, WITHOUT_DATA


def _headline(run: Run, model: Model, choice: str) -> str:
    found, unit = model.card.metrics, model.dataset.label_unit
    metric = METRICS[found.metric]
    lines = [f"{part} {metric.title}" for part in CLAIMS] + [f"Baseline, {metric.baseline}"]
    scores = zip(lines, (found.val_score, found.test_score, found.baseline_score), strict=True)
    claims = [f"{line}: {metric.show(score, 2)}" for line, score in scores if score is not None]
    if found.test_rmse is not None and found.baseline_rmse is not None:
        ours, guessed = amount(found.test_rmse, unit), amount(found.baseline_rmse, unit)
        claims.append(f"Test RMSE: {ours}, and {guessed} for the baseline")
    paragraphs = [
        f"A hand-in from MLP Lab: {model.architecture.name} on {run.dataset.title}",
        f"The chosen run is #{run.number}, {run.name}\n{choice}".strip(),
        "\n".join(claims),
    ]
    return "\n\n".join(filter(None, paragraphs))
