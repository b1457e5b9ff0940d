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
    # The summary of a fit
    "size": ("{leaves}, depth {depth:,} ({algorithm})", "{leaves}，深度 {depth:,}（{algorithm}）"),
    "pruned": ("Grew {grown}, pruned to {n:,}{how}", "生成 {grown}，剪枝后剩 {n:,} 个{how}"),
    "by folds": (" by {n}-fold cross-validation ({figure})", "（{n} 折交叉验证，{figure}）"),
    "by hold-out": (" on held-out rows ({figure})", "（留出法，{figure}）"),
    "error rate": ("error {figure}", "错误率 {figure}"),
    "rmse": ("RMSE {figure}", "均方根误差 {figure}"),
    "importance": ("Importance: {columns}", "重要性：{columns}"),
    "and more": ("and {n:,} more", "另有 {n:,} 个"),
    "training accuracy": ("Training accuracy: {figure}", "训练集准确率：{figure}"),
    "training rmse": ("Training RMSE: {figure}", "训练集均方根误差：{figure}"),
    "expect worse": ("{score}; expect worse on new rows", "{score}；在新样本上通常会差一些"),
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
    "known": ("not blank", "不缺失"),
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
    # Pictures
    "folded": ("{hidden:,} of {total:,} leaves folded", "{total:,} 个叶结点中折叠了 {hidden:,} 个"),
    # Worked steps: terms
    "entropy": ("entropy", "信息熵"),
    "entropy left": ("conditional entropy", "条件熵"),
    "entropy gain": ("information gain", "信息增益"),
    "gini": ("Gini impurity", "基尼值"),
    "gini left": ("Gini index", "基尼指数"),
    "gini gain": ("Gini gain", "基尼增益"),
    "variance": ("variance", "方差"),
    "variance left": ("remaining variance", "加权方差"),
    "variance gain": ("variance reduction", "方差减少量"),
    "split information": ("split information", "固有值"),
    "gain ratio": ("gain ratio", "增益率"),
    "search cost": ("search cost", "搜索代价"),
    "net gain": ("net gain", "净增益"),
    "known share": ("known share", "无缺失比例"),
    "column": ("column", "属性"),
    "branch": ("branch", "分支"),
    "mean": ("mean", "均值"),
    "list": (", ", "、"),
    "last of list": ("{others} and {last}", "{others} 和 {last}"),
    # Worked steps: the method
    "method": (
        "Worked steps for {target} ({algorithm}). The column with the highest {term} wins a node.",
        "{target} 的计算步骤（{algorithm}）。每个结点选择{term}最大的属性进行划分。",
    ),
    "least gini index": (
        "That is the column with the lowest Gini index.",
        "也就是基尼指数最小的属性。",
    ),
    "about cost": (
        "Net gain is gain less a search cost, which grows with a column's number of splits.",
        "净增益 = 增益 − 搜索代价；属性可选的划分越多，搜索代价越大。",
    ),
    "about blanks": (
        "In split information, a column's blanks count as one more branch.",
        "计算固有值时，缺失该属性的样本另算作一个分支。",
    ),
    "about weights": ("Rows are counted by their weights.", "样本数均按权重计算。"),
    "about held out": (
        "Held out for pruning, and not counted in the nodes: {rows}.",
        "留出 {rows}作为剪枝的验证集，不计入各结点。",
    ),
    "alpha by folds": (
        "Pruning's price of a leaf, α, was chosen by {n}-fold cross-validation.",
        "剪枝时每个叶结点的代价 α 由 {n} 折交叉验证选出。",
    ),
    "alpha by hold-out": (
        "Pruning's price of a leaf, α, was chosen on held-out rows.",
        "剪枝时每个叶结点的代价 α 由留出法选出。",
    ),
    "nodes left out": (
        "Not shown: {n:,} of the tree's {total:,} nodes.",
        "未显示：全树 {total:,} 个结点中的 {n:,} 个。",
    ),
    "removed left out": (
        "Not shown: {n:,} of the nodes that pruning removed.",
        "未显示：已被剪除的结点 {n:,} 个。",
    ),
    "how to see more": (
        "To see more, give max_depth or node (--steps-depth or --steps-node).",
        "要查看更多，请指定 max_depth 或 node（--steps-depth 或 --steps-node）。",
    ),
    # Worked steps: a node's search
    "node": ("Node {n}", "结点 {n}"),
    "removed node": ("Removed by pruning", "已剪除的结点"),
    "root": ("the root", "根结点"),
    "column working": ("Column {column}", "属性 {column}"),
    "best cut": (
        "The best cut is between {low} and {high}, at {threshold}.",
        "最优划分点在 {low} 与 {high} 之间，取 {threshold}。",
    ),
    "shared blanks": (
        "Blank in {rows}: left out of this table, then shared among the branches.",
        "{rows}缺失该属性：不计入下表，划分时按比例进入各分支。",
    ),
    "branches left out": ("Branches not listed: {n:,}.", "另有 {n:,} 个分支未列出。"),
    "winner": ("best", "最优"),
    "tied": ("tied", "并列"),
    "ruled out": ("Ruled out, {reason}: {columns}.", "不参与比较（{reason}）：{columns}。"),
    "one value": ("with only one value or none here", "在此结点至多一种取值"),
    "no split": ("with no split into branches large enough", "无法分出足够大的分支"),
    "not drawn": ("not drawn by max_features", "未被 max_features 抽中"),
    "not worth cost": ("gain not above its cost", "增益不超过搜索代价"),
    "below average": ("gain below average", "增益低于平均"),
    "negligible": ("next to no gain", "几乎没有增益"),
    "redrawn": (
        "No column that max_features drew could split the node, so all were tried.",
        "max_features 抽中的属性都无法划分，因此改为考察全部属性。",
    ),
    "average gain": (
        "Only columns that reach the average {term}, {average}, are compared by ratio.",
        "先选出{term}不低于平均水平 {average} 的属性，再比较增益率。",
    ),
    "not averaged": (
        "Left out of the average for having so many values: {columns}.",
        "因取值过多而不计入平均：{columns}。",
    ),
    "best": ("The highest {term} is {score}, for {column}.", "{column} 的{term}最大，为 {score}。"),
    "tie": (
        "{columns} tie for the highest {term}, {score}. The earliest column wins: {column}.",
        "{columns} 的{term}并列最大，均为 {score}；取表中最靠前的 {column}。",
    ),
    "split on": ("Split on {column} into {n:,} branches", "按 {column} 划分为 {n:,} 个分支"),
    "children": ("nodes {first}–{last}", "结点 {first}–{last}"),
    # Worked steps: a leaf
    "stop: pure": ("All its rows are of one class.", "样本全属于同一类别，无需划分。"),
    "stop: constant": ("All its rows have the same target.", "样本的目标值全部相同，无需划分。"),
    "stop: too deep": ("It is at max_depth, {limit}.", "已达到最大深度 max_depth = {limit}。"),
    "stop: too small": (
        "It has too few rows: a split needs {limit}.",
        "样本过少：至少需要 {limit} 个才能划分。",
    ),
    "stop: no candidate": ("No column gives a usable split.", "没有属性能给出可用的划分。"),
    "stop: small gain": (
        "Its gain is under the {limit} that min_impurity_decrease asks of a node of this size.",
        "增益低于 min_impurity_decrease 对此结点的要求 {limit}。",
    ),
    "stop: out of patience": (
        "That does not repay its search cost, and nor did the {limit} splits above it.",
        "该划分及其上方连续 {limit} 次划分的增益都未超过搜索代价。",
    ),
    "stop: leaf limit": (
        "There is no room for its split within max_leaf_nodes, {limit}.",
        "叶结点数受 max_leaf_nodes = {limit} 限制，不再划分。",
    ),
    "stop: added by raising": (
        "Subtree raising added it, for a value that the raised split had no branch for.",
        "子树提升后出现了原划分没有的取值，因此新增此结点。",
    ),
    "leaf answers": ("Leaf: {answer}", "叶结点：{answer}"),
    "classes tie": (
        "The largest classes tie, and the first in sorted order is taken.",
        "样本最多的类别不止一个，取排序最靠前的。",
    ),
    "shrunk": (
        "The answer is the mean, drawn towards those of the nodes above.",
        "预测值由均值向上层结点的均值收缩得到。",
    ),
    # Worked steps: pruning
    "verdict": ("Pruning: {figures}, so {outcome}.", "剪枝：{figures}。因此{outcome}。"),
    "pruning: training errors": (
        "training errors are {leaf} as a leaf, {kept} with the split",
        "若剪为叶结点，训练错误数为 {leaf}；若保留划分，为 {kept}",
    ),
    "pruning: estimated errors": (
        "estimated errors are {leaf} as a leaf, {kept} with the split",
        "若剪为叶结点，悲观估计的错误数为 {leaf}；若保留划分，为 {kept}",
    ),
    "pruning: held-out errors": (
        "held-out errors are {leaf} as a leaf, {kept} with the split",
        "若剪为叶结点，验证集错误数为 {leaf}；若保留划分，为 {kept}",
    ),
    "pruning: held-out squared error": (
        "held-out squared error is {leaf} as a leaf, {kept} with the split",
        "若剪为叶结点，验证集平方误差为 {leaf}；若保留划分，为 {kept}",
    ),
    "pruning: alpha": (
        "the split is worth keeping while α is under {leaf}, and α is {kept}",
        "α 小于 {leaf} 时该划分才值得保留，而 α = {kept}",
    ),
    "pruning: gain": (
        "the split and those below it gain next to nothing",
        "该划分及其下的划分几乎没有增益",
    ),
    "pruning: leaf limit": (
        "max_leaf_nodes is better spent on other splits",
        "max_leaf_nodes 的名额留给了更好的划分",
    ),
    "as raised": (", {n} with its largest branch raised", "；若提升最大分支，为 {n}"),
    "raised lost": (", more with its largest branch raised", "；若提升最大分支，则更多"),
    "kept": ("the split stays", "保留划分"),
    "kept so far": ("the split stays for now", "暂时保留划分"),
    "cut": ("it becomes a leaf", "剪为叶结点"),
    "raised": ("that branch takes its place", "以该分支取代此结点"),
    "within slack": ("the simpler tree wins within 0.1", "相差不超过 0.1 时取较简单的树"),
    "heir": ("Node {n} now stands here.", "此位置现为结点 {n}。"),
    "moved": (
        "Subtree raising moved it here, where it has {now}. It was grown at {path}, as follows.",
        "此结点因子树提升而上移，现有 {now}。以下数字来自它生成时的位置：{path}。",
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
