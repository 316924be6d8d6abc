"""`asm`, `disasm` and `targets` for Adreno."""

from tests.tools.fixture import ToolTest

CODE = b"top: add.f r0.x, r1.x, (pi) ; a comment\n  br !p0.y, #top\n  end\n"
HEX = "4010000028050004\n00b00000ffffffff\n0300000000000000\n"
BARE = "add.f r0.x, r1.x, (pi)\nbr !p0.y, #-1\nend\n"


class AdrenoAssemblyTest(ToolTest):
    def test_targets_lists_the_chips(self) -> None:
        rows = {name: rest for name, *rest in map(str.split, self.text("targets").splitlines())}
        self.assertEqual(rows["a630"], ["a6xx", "wave64", "wave128"])
        self.assertEqual(rows["a750"], ["a7xx", "wave64", "wave128"])

    def test_bare_code_goes_both_ways(self) -> None:
        self.assertEqual(self.text("asm - -t a630 --format hex", stdin=CODE), HEX)
        self.assertEqual(self.text("disasm - -t a630 --format hex", stdin=HEX.encode()), BARE)
        raw = self.output("asm - -t a740 --format bin", stdin=CODE)
        self.assertEqual(raw, b"".join(bytes.fromhex(word)[::-1] for word in HEX.split()))
        self.assertEqual(self.text("disasm - -t a740 --format bin", stdin=raw), BARE)

    def test_a_file_disassembles_to_text_that_gives_the_same_file(self) -> None:
        file = self.output("asm - -t a660 --wave 128", stdin=CODE)
        text = self.text("disasm -", stdin=file)
        for line in (".target a660", ".wave_size 128", ".registers 2", ".branch_stack 1", "  br !p0.y, #L0"):
            self.assertIn(line, text.splitlines())
        self.assertEqual(self.output("asm -", stdin=text.encode()), file)

    def test_an_illegal_instruction_still_assembles(self) -> None:
        code = b"rcp r0.x, c0.x\nend\n"
        self.assertEqual(self.text("asm - -t a740 --format hex", stdin=code).split()[0], "8010000000001000")

    def test_every_bad_line_is_reported_and_the_output_is_kept(self) -> None:
        self.write("out", "old")
        errors = self.error(1, "asm - -t a630 -o out", stdin=b"lock\nnop\n  add.u r0.x, r0.x, 2000\n")
        self.assertEqual([line.split(" error")[0] for line in errors.splitlines()], ["<stdin>:1:1:", "<stdin>:3:21:"])
        self.assertEqual(self.read("out"), b"old")

    def test_the_wrong_kind_of_input_is_named(self) -> None:
        file = self.output("asm - -t a630", stdin=CODE)
        self.assertIn("is for a630, not gfx900", self.error(1, "disasm - -t gfx900", stdin=file))
        self.assertIn("not assembly text", self.error(1, "asm -", stdin=file))
        self.assertIn("not an Adreno shader file", self.error(1, "disasm - -t a630", stdin=CODE))
        self.assertIn("no wave32", self.error(2, "asm - -t a630 --wave 32", stdin=CODE))
