"""A data set from a user's pictures."""

from collections import Counter
from collections.abc import Sequence

import streamlit as st
from streamlit.typing import UploadedFile

from mlp_core.data.archives import is_hidden
from mlp_core.data.collection import MAX_EXAMPLES
from mlp_core.data.description import MAX_CLASSES, Dataset
from mlp_core.data.pictures import FORMAT_NAMES, MAX_FILE_MB, decode
from mlp_core.data.sources.images.collecting import collect, notes_on, preview
from mlp_core.data.sources.images.files import split_path
from mlp_core.data.sources.images.forms import prepare
from mlp_core.data.sources.images.found import Form, Found
from mlp_core.data.sources.images.opening import open_upload, open_uploaded_folder
from mlp_core.data.sources.shipped import SHIPPED
from mlp_core.errors import LabError
from mlp_core.numbers import counted, part_of
from mlp_core.ui.data.actions import ask_for_name, keep, progress_bar, report, store_edit
from mlp_core.ui.data.drawing import name_classes
from mlp_core.ui.widgets import controls
from mlp_core.ui.widgets.errors import attempt, explained, show_refusal
from mlp_core.ui.widgets.markup import tag, text
from mlp_core.ui.widgets.pictures import stored_picture

WAYS = {"file": "A ZIP or file", "folder": "A folder", "empty": "Class by class"}
FORMS: dict[Form, str] = {"writing": "Writing", "grey": "Small grey pictures", "photo": "Photos"}
CLASSES_SHOWN, EXAMPLES_SHOWN = 5, 6
ADDING = "add-files"  # the place of a refusal


def new_pictures() -> None:
    way = controls.segments("Bring", "bring", WAYS, "file", label_visibility="collapsed")
    if way == "empty":
        _start_empty()
        return
    left, right = st.columns([2, 3], gap="large")
    with left:
        uploads = _choose_folder() if way == "folder" else _choose_file()
    with right, explained():
        if not uploads:
            st.session_state.pop("found-pictures", None)
            return
        found = _opened(uploads, way == "folder")
        stem = (*split_path(uploads[0].name), "")[0]
        stem = stem if way == "folder" else stem.removesuffix(".gz").rsplit(".", 1)[0]
        with left, explained():
            form = _choose_form(found, uploads[0].file_id)
            if name := ask_for_name("my " * (stem.casefold() in SHIPPED) + stem, "Import"):
                with progress_bar() as show:
                    imported = collect(found, form, show)
                del st.session_state["found-pictures"]
                keep(name, imported)
        _show_glimpse(found, form)


def _start_empty() -> None:
    text("Name the classes now, and drop pictures on each of them afterwards.")
    kinds = {"photo": "Photos", "ink": "Writing"}
    if controls.segments("They will be", "of", kinds, "photo") == "photo":
        name_classes("photo", "my photos", "cat, dog", "Start")
    else:
        name_classes("ink", "my writing", "heart, star, arrow", "Start")


def _choose_file() -> list[UploadedFile]:
    file = st.file_uploader(
        "A ZIP with a folder of pictures for each class",
        key="pictures-file",
        help=f"Up to {MAX_CLASSES} classes and {MAX_EXAMPLES:,} pictures. For more than "
        f"{MAX_FILE_MB} MB, choose the folder itself, or use `mlp-lab data add`.",
    )
    if not file:
        text(
            "Such as pets.zip, with the folders cats and dogs in it. A drawings file with labels "
            "works too, and so does an .npz with x_train and y_train.",
            muted=True,
        )
    return [file] if file else []


def _choose_folder() -> list[UploadedFile]:
    label, key = "A folder that holds a folder of pictures for each class", _box("pictures-folder")
    files = st.file_uploader(label, accept_multiple_files="directory", key=key)
    if files:
        st.button("Start again", icon=":material/undo:", type="tertiary", on_click=_empty_boxes)
    else:
        text("Such as pets, with cats and dogs in it. For hundreds, a ZIP is quicker.", muted=True)
    return files


def _box(name: str) -> str:
    """An uploader's key. Only a new one empties it."""
    return f"{name}-{st.session_state.get('boxes-emptied', 0)}"


def _empty_boxes() -> None:
    st.session_state["boxes-emptied"] = st.session_state.get("boxes-emptied", 0) + 1


def _opened(uploads: Sequence[UploadedFile], is_folder: bool) -> Found:
    """Once for each upload, and not again at every click."""
    state, ids = st.session_state, [upload.file_id for upload in uploads]
    if state.get("found-pictures", [None])[0] != ids:
        state.pop("found-pictures", None)
        files = [(upload.name, upload.getvalue()) for upload in uploads]
        with st.spinner("Looking at the pictures"):
            found = open_uploaded_folder(files) if is_folder else open_upload(*files[0])
        state["found-pictures"] = ids, found
    return state["found-pictures"][1]


def _choose_form(found: Found, upload: str) -> Form:
    """Not in the address: it belongs to one upload, which a reload forgets."""
    options = [form for form in FORMS if form in found.forms]
    if len(options) == 1:
        return options[0]
    chosen = st.segmented_control(
        "They are",
        options,
        default=found.forms[0],
        format_func=FORMS.__getitem__,
        required=True,
        key=f"form-{upload}",
    )
    return chosen or found.forms[0]


def _show_glimpse(found: Found, form: Form) -> None:
    counts = Counter(example.label for example in found.examples)
    left_out = f", and {len(found.skipped):,} to leave out" * bool(found.skipped)
    pictures, classes = counted(counts.total(), "picture"), counted(len(found.classes), "class")
    summary = f"{pictures} in {classes}{left_out}. "
    text(tag("b", summary), " ".join(notes_on(found, form)))
    rows = (
        tag(
            "section",
            tag(
                "div", tag("b", label), tag("span.lab-muted", part_of(len(examples), counts[label]))
            ),
            tag("div.cells", *(stored_picture(pixels, label) for pixels in examples)),
            data_glimpse=label,
        )
        for label, examples in preview(found, form, CLASSES_SHOWN, EXAMPLES_SHOWN).items()
    )
    st.html(tag("div.lab-classes", *rows))
    if others := found.classes[CLASSES_SHOWN:]:
        text(f"Also: {', '.join(others)}", muted=True)


def add_files(dataset: Dataset, in_view: Sequence[str]) -> None:
    if not dataset.classes:
        text("Add a class first.", muted=True)
        return
    label = controls.select("Add pictures to", "to", in_view, in_view[0])
    key = _box("add-files")
    files = st.file_uploader(
        "Pictures to add", accept_multiple_files=True, key=key, label_visibility="collapsed"
    )
    if files:
        attempt(ADDING, _add, dataset, label, files)
        _empty_boxes()
        st.rerun()
    show_refusal(ADDING)
    text(f"Drop one picture or many. {FORMAT_NAMES} work.", muted=True)


def _add(dataset: Dataset, label: str, files: Sequence[UploadedFile]) -> None:
    new, skipped, bar = [], [], st.progress(0.0)
    for place, file in enumerate(files):
        bar.progress(place / len(files), f"Reading picture {place + 1:,} of {len(files):,}")
        try:
            if not any(map(is_hidden, split_path(file.name))):
                new.append(prepare(dataset, decode(file.getvalue())))
        except LabError as error:
            skipped.append((file.name, str(error)))
    if new:
        dataset = store_edit(dataset, lambda kept: kept.with_examples(label, new))
    added = f"Added {counted(len(new), 'picture')} to {label}."
    report(dataset, [added], skipped)
