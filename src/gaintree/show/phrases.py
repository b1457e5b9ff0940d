"""Every word that printouts use, in each language."""

from typing import Literal, get_args

from gaintree.errors import ParameterError

Language = Literal["en", "zh"]
LANGUAGES: tuple[Language, ...] = get_args(Language)

# Each entry is (English, Chinese), as templates for `str.format`.
PHRASES = {
    # Figures
    "row": ("{n} row", "{n} 个样本"),
    "rows": ("{n} rows", "{n} 个样本"),
    "leaf": ("{n} leaf", "{n} 个叶结点"),
    "leaves": ("{n} leaves", "{n} 个叶结点"),
    "more": ("+{n:,} more", "另有 {n:,} 个"),
    "moments": ("mean {mean}, sd {sd}", "均值 {mean}，标准差 {sd}"),
    "comma": (", ", "，"),
    "colon": (": ", "："),
    "remark": ("{text} ({remark})", "{text}（{remark}）"),
    # Conditions
    "in": ("{column} in {levels}", "{column} ∈ {levels}"),
    "not in": ("{column} not in {levels}", "{column} ∉ {levels}"),
    "is blank": ("{column} is blank", "{column} 缺失"),
    "is not blank": ("{column} is not blank", "{column} 不缺失"),
    "or blank": ("{condition} or blank", "{condition} 或缺失"),
    # Rules
    "if": ("if {conditions}", "如果 {conditions}"),
    "and": (" and ", " 且 "),
    "always": ("always", "总是"),
    "then": ("then {answer}", "那么 {answer}"),
    "if heading": ("if", "如果"),
    "then heading": ("then", "那么"),
    "rows heading": ("rows", "样本数"),
    "support": ("support", "支持度"),
    "confidence": ("confidence", "置信度"),
    "lift": ("lift", "提升度"),
    "sd": ("sd", "标准差"),
    "no rules": ("No rule gives that answer.", "没有规则给出该结果。"),
    "rules left out": (
        "{n:,} more rules: print them, or take a slice.",
        "另有 {n:,} 条规则：请打印或切片查看。",
    ),
    "blanks are shared": (
        "A row with a blank in a tested column is shared among the rules that it might meet.",
        "被测属性缺失的样本，按权重分给它可能满足的各条规则。",
    ),
    # One row
    "test": ("Test", "判断"),
    "this row": ("This row", "本样本"),
    "start": ("(start)", "（开始）"),
    "blank": ("blank", "缺失"),
    "weight": ("weight {weight}", "权重 {weight}"),
    "unseen": ("unseen in training", "训练中未出现"),
    "unlisted": ("unseen at this node", "此结点未出现过"),
    "larger branch": ("so the larger branch", "走较大的分支"),
    "no branch": ("{column} has no such branch", "{column} 没有对应的分支"),
    "probabilities": ("Probabilities", "概率"),
    "answer": ("Answer", "结论"),
    # Questions
    "how to answer": (
        "Answer each question. If you don't know, type ? or just press Enter.",
        "请逐个回答问题。不知道时输入 ? 或直接按回车。",
    ),
    "number": ("a number", "数值"),
    "date": ("a date, such as 2024-01-31", "日期，如 2024-01-31"),
    "datetime": ("a time, such as 2024-01-31 09:30", "时间，如 2024-01-31 09:30"),
    "unreadable": (
        "{value} does not fit this question. Try again, or type ? if you don't know.",
        "{value} 不适用于此问题。请重新输入，不知道时输入 ?。",
    ),
    "not a choice": (
        "Training never saw {value}. Type it again to use it anyway.",
        "训练中未出现 {value}。若仍要使用，请再输入一次。",
    ),
    "input ended": (
        "The input ended before the question about {column} was answered.",
        "关于 {column} 的问题尚未回答，输入已结束。",
    ),
}


class Phrases:
    """The phrases of one language: `say = Phrases("zh")`, then `say("rows", n=3)`."""

    def __init__(self, lang: Language = "en") -> None:
        if lang not in LANGUAGES:
            raise ParameterError(f"lang must be one of {', '.join(LANGUAGES)}, but is {lang!r}.")
        self._position = LANGUAGES.index(lang)

    def __getitem__(self, key: str) -> str:
        return PHRASES[key][self._position]

    def __call__(self, key: str, /, **fields: object) -> str:
        """A phrase with its fields filled in."""
        return self[key].format_map(fields)
