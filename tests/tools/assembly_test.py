"""asm, disasm and check."""

from tests.tools.fixture import ToolTest

SOURCE = "v_add_f32_e32 v0, 0x40490fdb, v1\ns_endpgm\n"
WORDS = "060002ff 40490fdb\nbfb00000\n"  # From llvm-mc, for gfx1100.
MISSING_WAIT = "global_load_b32 v1, v0, s[0:1]\nv_add_f32 v1, v1, v1\ns_endpgm\n"


class AssemblyTest(ToolTest):
    def test_hex_goes_both_ways(self) -> None:
        self.assertEqual(self.text("asm - -t gfx1100 --format hex", stdin=SOURCE.encode()), WORDS)
        self.assertEqual(self.text("disasm - -t gfx1100 --format hex", stdin=WORDS.encode()), SOURCE)

    def test_bin_goes_both_ways(self) -> None:
        code = self.output("asm - -t gfx1100 --format bin", stdin=SOURCE.encode())
        self.assertEqual(code, b"".join(int(word, 16).to_bytes(4, "little") for word in WORDS.split()))
        self.assertEqual(self.text("disasm - -t gfx1100 --format bin", stdin=code), SOURCE)

    def test_an_object_names_its_own_target(self) -> None:
        self.output("asm - -t gfx1100 -o a.hsaco", stdin=SOURCE.encode())
        self.output("disasm a.hsaco -o a.s")
        self.assertEqual(self.text("asm a.s --format hex"), WORDS)
        self.assertIn("is for gfx1100, not gfx900", self.error(1, "disasm a.hsaco -t gfx900"))

    def test_the_wave_size_decides_the_lane_mask(self) -> None:
        compare = b"7c220300\n"
        self.assertIn("vcc_lo,", self.text("disasm - -t gfx1100 --format hex", stdin=compare))
        self.assertIn("vcc,", self.text("disasm - -t gfx1100 --format hex --wave 64", stdin=compare))

    def test_text_as_windows_saves_it_gives_the_same_code(self) -> None:
        for command, text, result in (("asm", SOURCE, WORDS), ("disasm", WORDS, SOURCE)):
            saved = text.replace("\n", "\r\n").replace(" ", "\t").rstrip().encode("utf-8-sig")
            self.assertEqual(self.text(f"{command} - -t gfx1100 --format hex", stdin=saved), result)

    def test_every_bad_line_is_reported_with_its_place(self) -> None:
        self.write("bad.s", "s_nop 0\n  s_nonsense\ns_nop 0\ns_add_u32 s0, v0, s1\n")
        first, second = self.error(1, "asm bad.s -t gfx1100 --format hex").splitlines()
        self.assertRegex(first, "^bad.s:2:3: error: .*s_nonsense")
        self.assertRegex(second, r"^bad.s:4:\d+: error: ")

    def test_the_wrong_kind_of_file_is_named(self) -> None:
        self.assertIn("--format hex", self.error(1, "disasm -", WORDS.encode()))
        code_object = self.output("asm - -t gfx1100", stdin=SOURCE.encode())
        self.assertIn("is a code object", self.error(1, "asm - -t gfx1100", code_object))

    def test_check_finds_what_fix_cures(self) -> None:
        self.write("a.s", MISSING_WAIT)
        self.assertRegex(self.error(1, "check a.s -t gfx1100"), r"^a.s:2:1: error: (?s:.*)vmcnt\(0\)")
        self.output("asm a.s -t gfx1100 -o broken.hsaco")
        self.assertIn("vmcnt(0)", self.error(1, "check broken.hsaco"))
        self.output("asm a.s -t gfx1100 --fix -o fixed.hsaco")
        self.assertEqual(self.text("check fixed.hsaco"), "")
