"""Every relative link in the manual leads to a file, and to a heading if it names one."""

import re

import pytest
from harness.paths import ROOT

PAGES = [ROOT / "README.md", ROOT / "tests/README.md", *sorted(ROOT.glob("docs/*.md"))]


def prose(page):
    """The page without its fenced code, where a # begins a comment and not a heading."""
    return re.sub(r"^ *```.*?^ *```", "", page.read_text(), flags=re.M | re.S)


def anchors(page):
    """As GitHub makes them: lower case, no punctuation, and hyphens for spaces."""
    headings = re.findall(r"^#+ (.+)$", prose(page), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def relative_links(page):
    text = re.sub(r"`[^`]*`", "", prose(page))
    return [link for link in re.findall(r"\]\(([^)\s]+)\)", text) if ":" not in link]


def broken_links(page):
    broken = []
    for link in relative_links(page):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append(link)
    return broken


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_every_link_resolves(page):
    assert broken_links(page) == []


def test_a_missing_file_or_heading_is_noticed(tmp_path):
    (tmp_path / "other.md").write_text("## Keys, and `more`\n```sh\n# comment\n```\n")
    page = tmp_path / "page.md"
    page.write_text(
        "# Top\n[a](#top) [b](other.md#keys-and-more) [c](https://example.org) `[d](code)`\n"
        "[e](gone.md) [`f`](#bottom) [two\nlines](other.md#comment)\n"
    )

    assert broken_links(page) == ["gone.md", "#bottom", "other.md#comment"]
