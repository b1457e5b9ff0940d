"""One self-contained page about a tree. `assets` holds its template, style and scripts."""

import base64
import hashlib
from importlib.resources import files

import jinja2

from gaintree.show import scores, wording
from gaintree.show.columns import TABLE_STYLE
from gaintree.show.phrases import Language
from gaintree.show.picture import palette
from gaintree.show.report.contents import Contents, Source
from gaintree.show.report.curve import pruning_curve
from gaintree.show.report.payload import payload
from gaintree.show.report.words import Words
from gaintree.tree.conditions import label_text
from gaintree.tree.scores import ClassScores

__all__ = ["Contents", "Source", "report_html"]

_SCRIPTS = ("page", "layout", "cards", "diagram", "selection", "row", "rules", "start")
_MOST_IMPORTANCES = 15


def report_html(contents: Contents, lang: Language = None) -> str:
    """The page. It names no other file or address, and its policy lets it fetch none."""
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
    }
    environment.tests["of_classes"] = lambda found: isinstance(found, ClassScores)
    assets, model, say = files(__name__) / "assets", contents.model, Words(lang)
    script = "".join((assets / f"{name}.js").read_text("utf-8") for name in _SCRIPTS)
    ranked = wording.by_importance(model)
    return environment.get_template("page.html").render(
        vars(contents),
        lang=say.lang,
        say=say,
        scoring=scores,
        palette=palette,
        table_style=TABLE_STYLE,
        data=payload(contents, lang),
        curve=contents.pruning_path and pruning_curve(contents.pruning_path, model),
        tested=set(model.nodes.column.tolist()),
        ranked=ranked[:_MOST_IMPORTANCES],
        n_unranked=len(ranked[_MOST_IMPORTANCES:]),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
