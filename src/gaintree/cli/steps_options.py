"""The options that make `gaintree fit` show its working."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Literal

from gaintree.cli.groups import option
from gaintree.show.phrases import Language

if TYPE_CHECKING:
    from gaintree.cli.training import Training
    from gaintree.learn.fitting import FitResult

_PANEL = "Worked steps"


@dataclass(frozen=True, kw_only=True)
class StepsOptions:
    """Any one of them asks for the steps."""

    steps: Annotated[
        bool, option(_PANEL, "Show every gain, tie, stop and pruning decision.", "--steps")
    ] = False
    steps_format: Annotated[
        Literal["text", "markdown"] | None,
        option(_PANEL, "text, or markdown with LaTeX formulas.", metavar="FORM"),
    ] = None
    steps_depth: Annotated[
        int | None,
        option(_PANEL, "Go down N levels from the root, or from --steps-node.", min=0, metavar="N"),
    ] = None
    steps_node: Annotated[
        int | None, option(_PANEL, "Show only this node. The root is 0.", min=0, metavar="N")
    ] = None

    def printout(
        self, training: "Training", fitted: "FitResult", lang: Language, result: str
    ) -> str:
        """The steps, if they were asked for, and then the `result` of the fit."""
        if self == StepsOptions():
            return result
        from textwrap import indent

        from gaintree.learn.steps import work_out
        from gaintree.show.steps import WorkedSteps

        nodes = None if self.steps_node is None else [self.steps_node]
        working = work_out(
            training.table, training.settings, fitted, max_depth=self.steps_depth, nodes=nodes
        )
        steps = WorkedSteps(working, lang)
        if self.steps_format == "markdown":
            return f"{steps.to_markdown()}\n{indent(result, ' ' * 4)}"
        return f"{steps}\n\n{result}"
