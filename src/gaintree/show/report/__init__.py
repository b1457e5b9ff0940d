"""One self-contained page about a tree. `assets` holds its template, style and scripts."""

import base64
import hashlib
from dataclasses import replace
from functools import cache
from importlib.resources import files

import jinja2

from gaintree.show import figures, scores, wording
from gaintree.show.columns import TABLE_STYLE
from gaintree.show.phrases import Language
from gaintree.show.picture import palette, performance
from gaintree.show.picture.vector import svg_text
from gaintree.show.report import paper, segments
from gaintree.show.report.contents import Contents, Trial
from gaintree.show.report.findings import findings, leading_segments, trial_name
from gaintree.show.report.payload import payload
from gaintree.show.report.words import Words
from gaintree.tree.conditions import label_text
from gaintree.tree.nodes import Model
from gaintree.tree.scores import ClassScores

_SCRIPTS = ("page", "layout", "cards", "diagram", "selection", "row", "rules", "start")
_MOST_IMPORTANCES = 15


def report_html(contents: Contents, lang: Language = None) -> str:
    """The page. It names no other file or address, and its policy lets it fetch none."""
    assets, model, say = files(__name__) / "assets", contents.model, Words(lang)
    contents = replace(
        contents, trials=[_without_new_classes(it, model, say) for it in contents.trials]
    )
    script = "".join((assets / f"{name}.js").read_text("utf-8") for name in _SCRIPTS)
    listed = segments.segments_of(model, contents.test and contents.test.segments, say)
    leading, ranked = leading_segments(model, listed), wording.by_importance(model)
    picture, is_whole = paper.picture_of(model, say)
    names = [trial_name(contents, trial, say) for trial in contents.trials]
    charted = {
        name: trial.evaluation.scores
        for name, trial in zip(names, contents.trials, strict=True)
        if trial.kind != "later"
    }
    return _template().render(
        vars(contents),
        say=say,
        scoring=scores,
        palette=palette,
        performance=performance,
        table_style=TABLE_STYLE,
        data=payload(contents, say),
        findings=findings(contents, leading, say),
        segments=listed,
        leading=leading,
        headings=segments.headings(model, listed, say),
        trial_names=names,
        charted=charted,
        picture=picture,
        outline=[] if is_whole else list(paper.outline_of(model, say)),
        size_text=lambda rows: figures.size_text(model, rows, say),
        leaves=lambda count: wording.leaves_text(count, say),
        rows=wording.rows_text(contents.source.n_rows, say),
        tested=set(model.nodes.column.tolist()),
        ranked=ranked[:_MOST_IMPORTANCES],
        n_unranked=len(ranked[_MOST_IMPORTANCES:]),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


@cache
def _template() -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__name__, "assets"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
    environment.filters |= {
        "label": label_text,
        "amount": wording.count_text,
        "percent": wording.percent_text,
        "svg": svg_text,
    }
    environment.tests["of_classes"] = lambda found: isinstance(found, ClassScores)
    return environment.get_template("page.html")


def _without_new_classes(trial: Trial, model: Model, say: Words) -> Trial:
    """A class that training never saw is a cell of the scored table, so it gets a number."""
    found, known = trial.evaluation.scores, model.schema.classes
    if not isinstance(found, ClassScores):
        return trial
    new = (say("new class", n=at + 1) for at in range(len(found.classes) - len(known)))
    found = replace(found, classes=(*known, *new))
    return trial._replace(evaluation=replace(trial.evaluation, scores=found))
