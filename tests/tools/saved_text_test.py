"""Every kind of text, as editors and people save it."""

import re
from collections.abc import Callable, Iterator

from tests.tools.fixture import COLLATZ, ToolTest

_KEEPS_ITS_CASE = r'(?s)(\.amdgpu_metadata.*\.end_amdgpu_metadata|"[^"\n]*"|\bmain[\w.]*|\.text|\.rodata)'
_WAYS: dict[str, Callable[[str], str]] = {
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "CR": lambda text: text.replace("\n", "\r"),
    "BOM": lambda text: "\ufeff" + text,
    "no final newline": str.rstrip,
    "blank lines": lambda text: "\n \n" + text.replace("\n", " \n\n"),
    "comments": lambda text: _outside_content(text, lambda part: part.replace("\n", ' ; größer, 漢字 "\n')),
    "tabs": lambda text: _outside_content(text, lambda part: part.replace(" ", "\t")),
    "upper case": lambda text: _outside_content(text, str.upper),
}


def _outside_content(text: str, change: Callable[[str], str]) -> str:
    return "".join(part if i % 2 else change(part) for i, part in enumerate(re.split(_KEEPS_ITS_CASE, text)))


class SavedTextTest(ToolTest):
    def texts(self) -> Iterator[tuple[str, str]]:
        """A command, and a text that it reads."""
        self.shader("collatz", COLLATZ)
        for target in ("gfx1100", "a740"):
            yield "asm -", self.text(f"compile collatz.spv -t {target} --emit asm")
            for level in ("ssa", "machine"):
                yield f"compile - -t {target}", self.text(f"compile collatz.spv -t {target} --emit {level}")
        yield "compile - -t gfx1100", "gpuir machine 1 gfx1100\nbb0:\ns_sendmsg sendmsg(MSG_INTERRUPT)\ns_endpgm\n"

    def test_each_way_gives_the_clean_result(self) -> None:
        for command, text in self.texts():
            clean = self.output(command, stdin=text.encode())
            for way, save in _WAYS.items():
                with self.subTest(way, command=command, text=text[:30]):
                    self.assertEqual(self.output(command, stdin=save(text).encode()), clean)

    def test_utf16_is_named(self) -> None:
        for command, text in self.texts():
            self.assertIn("UTF-16", self.error(1, command, text.encode("utf-16")))

    def test_the_case_of_a_value_tells_it_from_another(self) -> None:
        text = b"GPUIR SSA 1\nWORKGROUP 1 1 1\nCODE\n%a = LOCAL_ID B32 X\n%b = NOT B32 %A\n"
        self.assertIn("not `%A`", self.error(1, "compile - -t gfx900", text))

    def test_control_characters_stay_out_of_messages(self) -> None:
        self.assertIn("'?[2J", self.error(1, "asm - -t a740", b"\x1b[2J\n"))
