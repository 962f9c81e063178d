"""Make a run of one frame of a film."""

from mlp_core.experiments.film import Film
from mlp_core.runs.checkpointer import Checkpointer
from mlp_core.runs.run import Run
from mlp_core.runs.workspace import Workspace


def keep(workspace: Workspace, name: str, film: Film, frame: int) -> Run:
    """Both checkpoints hold that frame's network. Before the last frame, the run can be resumed."""
    (saved, reports), recipe, store = film.retrain(frame), film.recipe, workspace.store
    step, edits = saved.metrics.step, [edit for edit in film.edits if edit.frame <= frame]
    saved = saved.with_card(metrics=saved.metrics.validated(film.frames[frame].validation))
    message = ""
    if edits:
        name += ", edited"
        message = "Weights were set by hand in the Playground, so its settings alone give others."
        saved = saved.with_card(recipe=saved.model.card.recipe | {"edited_weights": len(edits)})
    if step == 0:  # it has no training to show
        return workspace.add_model(name, saved.model)

    (run,) = workspace.start([(name, recipe)], status="paused")  # so the worker leaves it alone
    finished, checkpointer = step == recipe.total_steps, Checkpointer(store, run)
    try:
        with store.lock(run.id):
            with store.writing() as tx:
                for report in reports:
                    tx.add_report(run.id, report)
            checkpointer.save(saved)
            checkpointer.close(finished)
            return store.update(
                run.id,
                status="finished" if finished else "stopped",
                message=message,
                device="cpu",
                step=step,
                seconds=saved.metrics.train_seconds,
                checkpoints=checkpointer.metrics,
            )
    except BaseException:
        store.delete(run.id)
        raise
