"""An ensemble that was made in Python, with what a review file remembers and the caller left out."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ensemble.ensemble import Ensemble
from ensemble.library.library import Library
from ensemble.lineup import built_in_members
from ensemble.tools import read_tools
from ensemble.tools.live.member import by_id
from ensemble.tools.saved_output import tool_paths
from ensemble.web.review_page import settings
from ensemble.web.review_page.form import Form
from rysann import Parameters
from rysann.annotator import cards_for
from rysann.formats import read_abbreviations
from rysann.vocabulary.vocabulary import index_of

_OF_A_LIBRARY = ("text_column", "id_column", "label_column", "column", "encoding")


def restored(ensemble: Ensemble, form: Form, remembered: Mapping[str, Any], path: Path) -> Ensemble:
    """What the ensemble has of its own replaces what is remembered, as an option of the command does."""
    own = _chosen(ensemble)
    kept = settings.recalled([*own, *["tool"] * bool(by_id(ensemble.tools))], remembered, path)
    if not kept:
        return ensemble
    paths = tool_paths(kept.pop("tool", ()), kept.pop("tools", ()))
    tools = [*ensemble.tools, *read_tools(paths, form.documents, ensemble.vocabulary)]
    columns: dict[str, Any] = {name: form.options.get(name) for name in _OF_A_LIBRARY}
    loaders: dict[str, Any] = {
        "library": lambda paths: Library(paths, **columns, on_skip=form.on_skip),
        "parameters": Parameters.load,
        "abbreviations": read_abbreviations,
        "members": str.lower,
    }
    loaded = {name: loaders[name](value) if name in loaders else value for name, value in kept.items()}
    return Ensemble(ensemble.vocabulary, tools=tools, main_only=ensemble.main_only, **loaded, **own)


def _chosen(ensemble: Ensemble) -> dict[str, Any]:
    """The keywords of `Ensemble` that differ from the defaults."""
    core, policy = ensemble.core, ensemble.policy
    is_of_model = policy.model and policy.model.members
    is_usual = is_of_model or ensemble._built_in == built_in_members(None, ensemble.preset, None)
    chosen = {
        **vars(policy),
        "members": None if is_usual else ensemble._built_in,
        "preset": None if ensemble.preset == "default" else ensemble.preset,
        "parameters": None if core.parameters == Parameters(ensemble.preset) else core.parameters,
        "exclude": cards_for(index_of(core.vocabulary), core.excluded.concepts)[0] or None,
        "abbreviations": core.abbreviations or None,
        "triggers": core.context.triggers or None,
        "nested": core.nested or None,
    }
    return {name: value for name, value in chosen.items() if value is not None}
