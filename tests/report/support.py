"""What is asked of a page in any browser."""

import re
import subprocess

from tests.support import program

# The places whose content is wider than they are. Only the widest tables may scroll sideways.
OVERFLOWING = """[...document.querySelectorAll("html, .legend, .panel, #segments .scroll")]
    .filter(each => each.scrollWidth > each.clientWidth + 1)
    .map(each => each.outerHTML.slice(0, 80))"""
# The number of every node, and the ends of the widest and longest tables.
PRINTED = """[
    ...JSON.parse(document.getElementById("payload").textContent).nodes.map((_, at) => `#${at}`),
    ...[...document.querySelectorAll("#rule-rows td:last-child, #confusion th, #data td, #terms b")]
        .map(each => each.textContent),
]"""


def check_printout(path, texts):
    """Each text is in the PDF, and no word reaches into the right margin."""
    done = subprocess.run(
        [program("pdftotext"), "-bbox", path, "-"], capture_output=True, check=True
    )
    found = done.stdout.decode()
    width = float(re.search(r'page width="([\d.]+)"', found)[1])
    words = re.findall(r'xMax="([\d.]+)"[^>]*>([^<]*)', found)
    assert max(float(right) for right, _ in words) < width - 36
    whole = "".join(word for _, word in words).replace("&amp;", "&")
    assert [each for each in texts if not all(word in whole for word in each.split())] == []
