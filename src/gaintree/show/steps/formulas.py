"""The textbook's formulas, with a node's numbers put in. Nothing is scored here."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from gaintree.show.phrases import Phrases
from gaintree.show.steps.blocks import Formula, Fraction, Name, Term
from gaintree.show.wording import count_text, measure_text
from gaintree.tree.steps import Method, Part, Split

MINUS, TIMES = "−", "·"
# The rows whose value is known, and their part of the node.
KNOWN, RHO = "D\N{COMBINING TILDE}", "ρ"
SYMBOLS = {"entropy": "Ent", "gini": "Gini", "variance": "Var", "poisson": "Poi"}
DECIMALS = 3
MOST_TERMS = 12

_NOISE = 1e-13


@dataclass(frozen=True)
class Formulas:
    """Writes one node's figures, with `extra` digits if its best scores need telling apart."""

    method: Method
    say: Phrases
    node: Part
    extra: int = 0

    def figure(self, number: float) -> str:
        """An impurity or a score. A small one never reads as zero."""
        has_unit = self.method.impurity in {"variance", "poisson"}
        if abs(number) <= _NOISE * (self.node.impurity if has_unit else 1):
            number = 0.0
        if has_unit:
            text = measure_text(number, abs(number) / 10**self.extra)
        else:
            needed = -math.floor(math.log10(abs(number))) if number else 0
            text = f"{number:.{max(DECIMALS + self.extra, needed)}f}"
        return text.replace("-", MINUS)

    def mean(self, part: Part) -> str:
        """A mean target, with digits enough to tell the node's branches apart."""
        if self.method.impurity == "poisson":
            return measure_text(part.mean)
        return measure_text(part.mean, self.node.sd)

    def impurity(self, part: Part, rows: str = "D") -> Formula:
        """Such as `Gini(D) = 1 - ((8/17)² + (9/17)²) = 0.498`."""
        kind = self.method.impurity
        terms: list[Term]
        if kind == "entropy":
            terms = _entropy(part.counts, part.weight)
        elif kind == "gini":
            shares = _shares(part.counts, part.weight)
            terms = [f"1 {MINUS} (", *_sum([("(", each, ")²") for each in shares]), ")"]
        else:
            errors = self.figure(part.impurity * part.weight)
            mean = self.mean(part)
            offset = f"+ {mean[1:]}" if mean.startswith("-") else f"{MINUS} {mean}"
            weight, loss = count_text(part.weight), f"{'w' * self.method.weighted}(y {offset})²"
            loss = f"w{TIMES}y{TIMES}ln(y/{mean})" if kind == "poisson" else loss
            terms = [Fraction("1", weight), f"{TIMES}Σ{loss} = ", Fraction(errors, weight)]
        return self._equation(kind, [f"{SYMBOLS[kind]}({rows})"], terms, part.impurity)

    def of_split(self, split: Split, name: Name) -> Iterator[Formula]:
        """From the impurity of a split's branches to its score."""
        kind, known, weight = self.method.impurity, split.known, self.node.weight
        rows, symbol = KNOWN if split.shared else "D", SYMBOLS[kind]
        share = _share(known.weight, weight)

        def mean_of(figures: Iterable[float]) -> list[Term]:
            pairs = zip(split.parts, map(self.figure, figures), strict=True)
            return _sum([(_share(part.weight, known.weight), TIMES + it) for part, it in pairs])

        def fall(before: float, *after: Term) -> list[Term]:
            terms = [f"{self.figure(before)} {MINUS} ", *after]
            return [share, f"{TIMES}(", *terms, ")"] if split.shared else terms

        if split.shared:
            yield self._equation("known share", [RHO], [share], known.weight / weight)
            yield self.impurity(known, KNOWN)
        weighted = mean_of(part.impurity for part in split.parts)
        left = f"Gini_index({rows}, " if kind == "gini" else f"{symbol}({rows} | "
        yield self._equation(f"{kind} left", [left, name, ")"], weighted, split.remainder)
        gain = fall(known.impurity, self.figure(split.remainder))
        yield self._equation(f"{kind} gain", ["Gain(D, ", name, ")"], gain, split.gain)
        if self.method.has_sds:
            sdr = fall(known.sd, "(", *mean_of(part.sd for part in split.parts), ")")
            yield self._equation("sd reduction", ["SDR(D, ", name, ")"], sdr, split.sd_reduction)
        net = split.gain - split.cost
        if split.cost:
            charged = f"{self.figure(split.gain)} {MINUS} {self.figure(split.cost)}"
            yield self._equation("net gain", ["Net_gain(D, ", name, ")"], [charged], net)
        if self.method.has_ratios:
            spread = _entropy([*(part.weight for part in split.parts), split.shared], weight)
            information = split.split_information
            yield self._equation("split information", ["IV(", name, ")"], spread, information)
            if net >= 0:
                ratio = [Fraction(self.figure(net), self.figure(information))]
                left = "Gain_ratio(D, "
                yield self._equation("gain ratio", [left, name, ")"], ratio, split.gain_ratio)

    def _equation(
        self, label: str, left: Sequence[Term], right: Sequence[Term], value: float
    ) -> Formula:
        return Formula(self.say[label], [*left, " = ", *right, f" = {self.figure(value)}"])


def _share(amount: float, total: float) -> Fraction:
    return Fraction(count_text(amount), count_text(total))


def _shares(amounts: Sequence[float], total: float) -> list[Fraction]:
    return [_share(amount, total) for amount in amounts if amount > _NOISE * total]


def _entropy(amounts: Sequence[float], total: float) -> list[Term]:
    products = [(each, f"{TIMES}log₂ ", each) for each in _shares(amounts, total)]
    return [f"{MINUS}(", *_sum(products), ")"]


def _sum(addends: Sequence[Sequence[Term]]) -> list[Term]:
    if len(addends) > MOST_TERMS:
        addends = [*addends[: MOST_TERMS - 1], ["…"]]
    return [term for addend in addends for term in (" + ", *addend)][1:]
