"""The words that only the report uses. It takes the rest from the shared phrases."""

from gaintree.show.phrases import LANGUAGES, Language, Phrases

# Each entry is (English, Chinese). The script fills in fields too, so they have no format.
_WORDS = {
    # Headings
    "title": ("Predicting {target}", "预测 {target}"),
    "about": ("Decision tree report", "决策树报告"),
    "tree": ("Tree", "决策树"),
    "rules": ("Rules", "规则"),
    "scores": ("Scores", "评估"),
    "size": ("Size and importance", "剪枝与重要性"),
    "data": ("Data", "数据"),
    "needs script": (
        "The tree and its rules need JavaScript.",
        "显示决策树和规则需要 JavaScript。",
    ),
    "footer": (
        "Made by gaintree. This page holds counts, not rows, and uses no network.",
        "由 gaintree 生成。本页只含计数，不含样本，也不访问网络。",
    ),
    # Headline figures
    "accuracy": ("accuracy", "准确率"),
    "RMSE": ("RMSE", "均方根误差"),
    "MAE": ("MAE", "平均绝对误差"),
    "R²": ("R²", "R²"),
    "validated": ("Validated {score}", "交叉验证{score}"),
    "against": ("baseline {score}", "基线 {score}"),
    "leaves heading": ("Leaves", "叶结点数"),
    "depth": ("depth {n}", "深度 {n}"),
    "tested columns": ("Columns tested", "用到的属性"),
    "of": ("of {n}", "共 {n} 个"),
    # The tree
    "zoom in": ("Zoom in", "放大"),
    "zoom out": ("Zoom out", "缩小"),
    "fit": ("Fit", "适应窗口"),
    "unfold all": ("Unfold all", "全部展开"),
    "reset": ("Reset", "复位"),
    "fold": ("Fold", "折叠"),
    "unfold": ("Unfold", "展开"),
    "hint": (
        "Drag to pan, Ctrl + scroll to zoom. Arrow keys move, Enter folds, + and − zoom.",
        "拖动平移，Ctrl + 滚轮缩放。方向键移动，回车折叠，+ 和 − 缩放。",
    ),
    "node": ("Selected node", "所选结点"),
    "numbered": ("node {n}", "结点 {n}"),
    "root": ("All rows", "全部样本"),
    "tests": ("Tests {column}", "按 {column} 划分"),
    "answers": ("Answers {answer}", "结论：{answer}"),
    "step": ("Worked step", "计算过程"),
    "see step": ("Worked step ↓", "计算过程 ↓"),
    "no step": (
        "Steps are worked out for the {n} nodes with the most rows, and this is not one of them.",
        "只为样本最多的 {n} 个结点列出计算过程，此结点不在其中。",
    ),
    "step hint": (
        "Splits that are not in the tree may have their values hidden. fit --steps prints them.",
        "未被采用的划分可能隐去取值。fit --steps 可输出完整过程。",
    ),
    "lower": ("(lower)", "（较小）"),
    "higher": ("(higher)", "（较大）"),
    "group": ("(group {n})", "（第 {n} 组）"),
    # The form
    "try": ("Try a row", "试算样本"),
    "try hint": (
        "Fill in what you know, and the row's path lights up. The rest counts as blank.",
        "填入已知的值，即可点亮其路径。未填的视为缺失。",
    ),
    "other value": ("(any other value)", "（其他取值）"),
    "clear": ("Clear", "清空"),
    "bad value": ("Finish or clear {column}.", "请填完或清空 {column}。"),
    "blended": (
        "A blank is shared among the branches, and their answers are blended.",
        "缺失值按权重分到各分支，结论为加权结果。",
    ),
    "stayed": (
        "{column} has no branch for this value, so the row gets that node's own answer.",
        "{column} 没有该取值的分支，因此采用该结点自身的结论。",
    ),
    # Rules
    "rules hint": (
        "One for each leaf, with figures from the training rows. Choose one to see its leaf.",
        "每个叶结点一条，数字来自训练样本。点击可定位到叶结点。",
    ),
    "filter": ("Filter rules", "筛选规则"),
    "shown": ("{shown} of {n} rules", "{n} 条规则中的 {shown} 条"),
    "show more": ("Show more", "显示更多"),
    # Scores
    "folds": (
        "{n}-fold cross-validation: each row was answered by a tree that never saw it.",
        "{n} 折交叉验证：每个样本都由未见过它的树来预测。",
    ),
    "no scores": ("There are too few rows to validate on.", "样本太少，无法验证。"),
    "this tree": ("This tree", "决策树"),
    "guess": ("Always {answer}", "总是预测{answer}"),
    "the mean": ("the mean", "均值"),
    "error left": ("Error beside the baseline's", "误差与基线的比较"),
    "confusion": ("Confusion matrix", "混淆矩阵"),
    "mistakes": ("Commonest mistakes", "最常见的错误"),
    "actual": ("actual", "真实"),
    "predicted": ("predicted", "预测"),
    "class": ("class", "类别"),
    "precision": ("precision", "查准率"),
    "recall": ("recall", "查全率"),
    # The plots
    "pruning": ("Pruning curve", "剪枝曲线"),
    "pruned": ("Grew {grown}, pruned to {kept}.", "生长到 {grown}，剪枝后剩 {kept}。"),
    "unpruned": ("Grew {grown}, and pruned none.", "生长到 {grown}，未剪枝。"),
    "curve": (
        "These errors chose the size, so they may flatter it; the scores above do not.",
        "这些误差用于选择树的大小，可能偏乐观；上面的评估则不然。",
    ),
    "advice": (
        "The curve did not choose this size. It shows what --prune cost_complexity would keep.",
        "此树的大小并非由该曲线决定。曲线显示 --prune cost_complexity 会保留的大小。",
    ),
    "no curve": ("There are no sizes to compare.", "没有可比较的大小。"),
    "suggested": ("suggested", "建议"),
    "error": ("error", "错误率"),
    "kept": ("kept", "保留"),
    "importance": ("Importance", "属性重要性"),
    "importance hint": (
        "Each column's part of the fall in impurity, on the training rows.",
        "各属性在训练样本上对不纯度下降的贡献。",
    ),
    "no importance": ("No test lowers the impurity.", "没有使不纯度下降的划分。"),
    # Data
    "assumed": ("What was read and assumed", "读取的内容与所作的假设"),
    "read": (
        "Learned from {rows} of {file}, by the algorithm {algorithm}.",
        "用 {algorithm} 算法从 {file} 的 {rows}中学习。",
    ),
    "options": ("Options given", "指定的选项"),
    "columns": ("Columns", "属性"),
    "column heading": ("column", "属性"),
    "read as": ("read as", "类型"),
    "blanks": ("blanks", "缺失数"),
    "tested": ("tested", "用到"),
    "kind number": ("numbers", "数值"),
    "kind date": ("dates", "日期"),
    "kind datetime": ("dates with times", "日期时间"),
    "kind category": ("{n} categories", "{n} 个取值"),
    "kind ordered": ("{n} ordered categories", "{n} 个有序取值"),
}


class Words(Phrases):
    """The shared phrases, and the report's own."""

    def __init__(self, lang: Language = "en") -> None:
        super().__init__(lang)
        self._own = {key: texts[LANGUAGES.index(lang)] for key, texts in _WORDS.items()}

    def __getitem__(self, key: str) -> str:
        return self._own.get(key) or super().__getitem__(key)

    def all(self) -> dict[str, str]:
        """The report's own words, for its script."""
        return self._own
