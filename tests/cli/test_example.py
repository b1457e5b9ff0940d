"""The bundled tables, from Python and the command line."""

import pytest
from polars.testing import assert_frame_equal

import gaintree
from gaintree.examples import CREDITS, example_path
from tests.support import EXAMPLES, shared


def test_every_bundled_file_is_listed_with_its_credit(run):
    names = sorted(path.stem for path in example_path("golf").parent.glob("*.csv"))
    assert gaintree.example()["name"].to_list() == names
    listed = [tuple(line.split(maxsplit=1)) for line in run("example").out.splitlines()]
    assert listed == gaintree.example().rows()


def test_the_copies_equal_their_sources():
    """`examples/` has files, not links, which a checkout on Windows would break.

    Zhou's dashes are empty cells, which need no option to be read as blanks.
    """
    copies = [EXAMPLES / f"{name}.csv" for name in ("lenses", "loan", "watermelon")]
    for path in [*copies, *shared("textbooks").glob("*.csv")]:
        assert example_path(path.stem).read_bytes() == path.read_bytes().replace(b",-", b",")


@pytest.mark.parametrize("name", CREDITS)
def test_a_table_gives_the_tree_of_its_file(name, run):
    written = run("example", name)
    assert written.out.removeprefix("\ufeff") == example_path(name).read_text("utf-8")
    assert CREDITS[name] in written.err
    tree = gaintree.fit(gaintree.example(name), algorithm="cart").tree
    assert str(tree) in run("fit", written.out, "-a", "cart").out


@pytest.mark.parametrize("file", ["t.csv", "t.xlsx", "t.parquet"])
@pytest.mark.parametrize("name", ["Watermelon2a", "tan_default.csv"])
def test_a_table_is_written_in_the_format_of_its_name(name, file, run):
    assert run("example", name, "-o", file).status == 0
    assert_frame_equal(gaintree.read_table(file), gaintree.example(name), check_dtypes=False)


def test_a_wrong_name_gets_the_list(run):
    with pytest.raises(gaintree.ParameterError, match=r"no example '\.\./iris'.*playtennis"):
        gaintree.example("../iris")
    assert "Name the table" in run("example", "-o", "t.csv").err
