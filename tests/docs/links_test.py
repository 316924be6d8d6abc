"""The manual's pages lead to each other."""

import os
import re
import unittest

from tests.docs.pages import FENCED, PAGES


def links(page: str) -> list[tuple[str, str]]:
    """The page and the anchor of each link to a page of the manual."""
    found = re.findall(r"\]\(([\w./-]+\.md)?(?:#([^)]*))?\)", FENCED.sub("", PAGES[page]))
    targets = [(os.path.normpath(f"{page}/../{path}") if path else page, anchor) for path, anchor in found]
    return [(path, anchor) for path, anchor in targets if os.path.dirname(path) in ("", "docs")]


def anchors(page: str) -> list[str]:
    headings = re.findall(r"^#+ (.*)", FENCED.sub("", PAGES[page]), re.M)
    return ["", *(re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings)]


class LinksTest(unittest.TestCase):
    def test_every_link_has_its_page_and_heading(self) -> None:
        for page in PAGES:
            with self.subTest(page):
                broken = [
                    (path, anchor) for path, anchor in links(page) if path not in PAGES or anchor not in anchors(path)
                ]
                self.assertEqual(broken, [])

    def test_the_readme_lists_every_page(self) -> None:
        self.assertEqual(set(PAGES) - {path for path, _ in links("README.md")}, {"README.md"})
