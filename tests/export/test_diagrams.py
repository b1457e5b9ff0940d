import re
import subprocess
from xml.etree import ElementTree as ET

from gaintree.export import export
from gaintree.tree.conditions import label_text
from gaintree.tree.nested import from_dict
from tests.export.shapes import staircase
from tests.support import AWKWARD_NAMES, program
from tests.trees import counted, random_model

NAMES = [
    *AWKWARD_NAMES,
    'a"b',
    "&lt;",
    "\\N",
    "end\\",
    "纹理",
    "`b` *c* _d_",
    "#35;",
    "direction LR",
]
NAMED = from_dict({"class": {name: name for name in NAMES}})


def drawn_texts(model):
    command = [program("dot"), "-Tsvg"]
    done = subprocess.run(
        command, input=export(model, "dot").encode(), capture_output=True, check=True
    )
    assert not done.stderr
    return [each.text.strip() for each in ET.fromstring(done.stdout).findall(".//{*}text")]


def test_graphviz_draws_every_name_as_it_is():
    texts = drawn_texts(NAMED)
    for name in map(label_text, NAMES):
        assert {name, f"= {name}"} <= set(texts)


def test_graphviz_draws_every_node_and_edge():
    model = random_model(1, regression=True, n_leaves=30)
    assert len(drawn_texts(model)) == 4 * len(model.nodes) - 1


def test_graphviz_reads_a_very_long_name():
    dot = export(from_dict({"纹" * 6000: {"p": "a", "q": "b"}}), "dot")
    done = subprocess.run([program("nop")], input=dot.encode(), capture_output=True, check=True)
    assert done.stdout.decode().count("纹") == 6000


def test_mermaid_of_a_small_tree():
    assert export(counted({"x": {"<= 1.5": "low", "> 1.5 or blank": "high"}}), "mermaid") == (
        "flowchart TD\n"
        '  n0["#35;0<br>x<br>low 50#37;<br>1 of 2<br>lift 1.00"]\n'
        '  n0 -->|"≤ 1.5"| n1\n'
        '  n0 -->|"#62; 1.5 or blank"| n2\n'
        '  n1("#35;1<br>low<br>low 100#37;<br>1 of 1<br>lift 2.00")\n'
        '  n2("#35;2<br>high<br>low 0#37;<br>0 of 1<br>lift 0.00")\n'
    )


def test_a_tree_without_counts_shows_its_tests_and_answers_alone():
    model = from_dict({"x": {"<= 0.3815": "low", "> 0.3815": "high"}})
    assert set(drawn_texts(model)) == {"#0", "x", "≤ 0.3815", "#1", "low", "> 0.3815", "#2", "high"}
    assert "row" not in export(model, "mermaid")


def test_mermaid_labels_hold_no_syntax():
    labels = re.findall(r'\|"(.*)"\|', export(NAMED, "mermaid"))
    assert not re.search(r"[\"<>&`*$\\\[]|direction ", "".join(labels))
    decoded = {re.sub(r"#(\d+);", lambda match: chr(int(match[1])), each) for each in labels}
    assert decoded == {f"= {label_text(name)}" for name in NAMES}


def test_mermaid_says_when_a_chart_needs_higher_limits(caplog):
    export(staircase(range(300)), "mermaid")
    assert "maxEdges is at least 600" in caplog.text
