"""SVG, PNG, PDF and given axes, as real renderers see them."""

import os
import subprocess
import sys
from xml.etree import ElementTree as ET

import matplotlib as mpl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.image import imread

from gaintree.errors import ExportError, ParameterError
from gaintree.show.picture import plot
from gaintree.show.picture.fonts import runs, text_width
from gaintree.show.picture.shapes import Words
from gaintree.show.picture.wrapping import wrap, wrap_list
from gaintree.tree.conditions import label_text
from gaintree.tree.nested import from_dict
from tests.support import AWKWARD_NAMES, library, program
from tests.trees import chain_model, random_model

AWKWARD = {"$\\frac{$": {name: name for name in [*AWKWARD_NAMES, "bell\x07", "a  b & c"]}}
EASTERN = {"纹理": {"清晰": "是", "ひらがな": "カタカナ", "한국어": "아니요", "模糊" * 12: "否"}}
NO_SUCH_GLYPH = "\U00018b00"  # Khitan small script


def texts(document):
    return {each.text for each in ET.fromstring(document).findall(".//{*}text")}


def pdf_text(path):
    return subprocess.check_output([program("pdftotext"), "-raw", path, "-"], encoding="utf-8")


def test_awkward_names_stay_text(tmp_path):
    picture = plot(from_dict(AWKWARD), tmp_path / "tree.pdf")
    wanted = {label_text(name) for name in [*AWKWARD, *AWKWARD_NAMES, "bell\x07"]}
    assert wanted <= texts(picture.svg)
    assert not ET.fromstring(picture.svg).findall(".//{*}script")
    printed = pdf_text(tmp_path / "tree.pdf")
    assert [name for name in wanted if name not in printed] == []


def test_text_stays_inside_its_box_in_chromium(browser):
    library("noto_cjk_sans_jp_regular")
    models = from_dict(AWKWARD), from_dict(EASTERN), random_model(2, regression=True)
    spills = """() => [...document.querySelectorAll('g:not(.legend) text')].map(text => {
        const a = text.getBBox(), b = text.parentNode.querySelector('rect').getBBox();
        return a.x < b.x || a.x + a.width > b.x + b.width ? text.textContent : '';
    })"""
    page = browser.new_page()
    page.set_content("".join(plot(model).svg for model in models))
    assert set(page.evaluate(spills)) == {""}


@pytest.mark.parametrize("size", [(4, 3), (16, 5)])
@pytest.mark.filterwarnings("error")
def test_text_stays_inside_its_box_on_axes_of_any_size(size):
    library("noto_cjk_sans_jp_regular")
    model, figure = from_dict({"column": {"a": EASTERN, "b": "W" * 40}}), Figure()
    ax = figure.add_subplot(1, 2, 2)
    assert plot(model, ax=ax) is ax
    figure.set_size_inches(size)
    FigureCanvasAgg(figure).draw()
    owners = [
        part
        for part in plot(model).scene.parts
        for _, _, shape in part.block.marks
        if isinstance(shape, Words)
        for _ in runs(shape.text)
    ]
    for text, part in zip(ax.texts, owners, strict=True):
        (left, _), (right, _) = ax.transData.transform(
            [(part.x, 0), (part.x + part.block.width, 0)]
        )
        extent = text.get_window_extent()
        # Glyphs are fitted to whole pixels of the screen.
        assert left - 1 <= extent.xmin < extent.xmax <= right + 1


def test_the_users_matplotlib_settings_neither_matter_nor_change(tmp_path):
    model = random_model(0, n_leaves=4)
    plot(model, tmp_path / "plain.png")
    odd = {"text.usetex": True, "savefig.bbox": "tight", "savefig.transparent": True}
    with mpl.rc_context({**odd, "font.family": "serif", "figure.autolayout": True}):
        before = mpl.rcParams.copy()
        plot(model, tmp_path / "odd.png")
        assert dict.__eq__(mpl.rcParams, before)
    assert (imread(tmp_path / "plain.png") == imread(tmp_path / "odd.png")).all()


def draw_without_system_fonts(folder, before=""):
    script = f"""import sys
{before}
from gaintree.show.picture import plot
from gaintree.tree.nested import from_dict
picture = plot(from_dict({EASTERN!a}), "tree.svg")
picture.save("我的 图/tree.png")
picture.save("tree.pdf")
assert "matplotlib.pyplot" not in sys.modules"""
    bare = {"MPL_IGNORE_SYSTEM_FONTS": "1", "MPLCONFIGDIR": str(folder / "settings")}
    return subprocess.run(
        [sys.executable, "-Xutf8", "-Werror::UserWarning", "-c", script],
        cwd=folder,
        env=os.environ | bare,
        capture_output=True,
        encoding="utf-8",
        check=False,
    )


def test_the_extra_alone_draws_chinese_japanese_and_korean(tmp_path):
    library("noto_cjk_sans_jp_regular")
    done = draw_without_system_fonts(tmp_path)
    assert (done.returncode, done.stderr) == (0, "")  # Matplotlib warns of each box that it draws
    assert (tmp_path / "我的 图" / "tree.png").exists()
    assert {"纹理", "ひらがな", "한국어"} <= set(pdf_text(tmp_path / "tree.pdf").split())


def test_with_no_font_svg_works_and_png_names_the_remedy(tmp_path):
    done = draw_without_system_fonts(tmp_path, "sys.modules['noto_cjk_sans_jp_regular'] = None")
    assert 'pip install ".[cjk]"' in done.stderr
    assert "纹理" in texts((tmp_path / "tree.svg").read_bytes())
    assert not (tmp_path / "我的 图").exists()


@pytest.mark.parametrize(("name", "depth"), [("tree.png", 400), ("tree.pdf", 800)])
def test_a_failure_leaves_the_old_file(tmp_path, name, depth):
    (path := tmp_path / name).write_bytes(b"old")
    with pytest.raises(ExportError, match="No font"):
        plot(from_dict({"x": {NO_SUCH_GLYPH: "a", "b": "b"}}), path)
    with pytest.raises(ParameterError, match="too large"):
        plot(chain_model(depth), path, full=True, direction="down")
    assert list(tmp_path.iterdir()) == [path]
    assert path.read_bytes() == b"old"


def test_an_unknown_ending_is_refused(tmp_path):
    with pytest.raises(ParameterError, match=r"\.svg, \.png or \.pdf"):
        plot(chain_model(1), tmp_path / "tree.gif")


@pytest.mark.parametrize("name", ["tree.SVG", "tree.png", "tree.pdf"])
def test_a_bare_root_is_drawn_the_same_each_time(tmp_path, name):
    picture = plot(chain_model(0), tmp_path / name)
    picture.save(tmp_path / f"again-{name}")
    assert (tmp_path / name).read_bytes() == (tmp_path / f"again-{name}").read_bytes()
    assert "even" in texts(picture._repr_svg_())


@given(st.text("Wil _-纹", min_size=1, max_size=80))
def test_wrapping_fits_and_loses_only_a_marked_middle(text):
    lines = wrap(text, 9)
    assert len(lines) <= 3
    assert max(map(text_width, lines)) <= 9
    start, _, end = "".join(lines).replace(" ", "").partition("…")
    whole = text.replace(" ", "")
    assert whole == start or ("…" in lines[-1] and whole.startswith(start) and whole.endswith(end))


@given(st.integers(2, 200))
def test_a_list_of_levels_counts_those_that_it_leaves_out(count):
    names = [f"level{at}" for at in range(count)]
    *shown, last = " ".join(wrap_list(names, 12, "+{n}")).split(", ")
    assert shown == names[: len(shown)]
    assert last == (names[-1] if len(shown) == count - 1 else f"+{count - len(shown)}")
