"""What every command shares: usage errors, reading inputs and replacing outputs."""

import os

from tests.support.compiler import compile_glsl
from tests.tools.fixture import COLLATZ, ToolTest

END = b"s_endpgm\n"
END_HEX = b"bf810000\n"
ASSEMBLE = "asm - -t gfx900 --format hex"


class UsageTest(ToolTest):
    def test_targets_lists_names_with_wave_sizes(self) -> None:
        rows = {name: rest for name, *rest in map(str.split, self.text("targets").splitlines())}
        self.assertEqual(rows["gfx900"], ["GFX9", "wave64"])
        self.assertEqual(rows["gfx942"], ["CDNA3", "wave64"])
        self.assertEqual(rows["gfx1100"], ["GFX11", "wave32", "wave64"])

    def test_version_has_three_numbers(self) -> None:
        self.assertRegex(self.text("--version"), r"^gpuir \d+\.\d+\.\d+\n$")

    def test_help_names_each_command(self) -> None:
        for command in ("targets", "asm", "disasm", "check", "compile", "opt", "run"):
            self.assertIn(f"  {command} ", self.text("--help"))
            self.assertIn(f"gpuir {command}", self.text(f"{command} --help"))

    def test_bad_usage_exits_with_2_and_names_the_cause(self) -> None:
        for line, cause in {
            "": "command",
            "assemble x.s": "assemble",
            "asm": "IN",
            "asm a.s b.s -t gfx900": "b.s",
            "asm - --format hex": "-t",
            "asm - -t gfx9000": "gfx9000",
            "asm - -t gfx90a:xnack-": "leave out the features",
            "asm - -t gfx900 --wave 32": "wave32",
            "asm - -t gfx1100 --wave 16": "16",
            "asm - -t gfx900 --format octal": "octal",
            "disasm - --format bin": "-t",
            "compile x.spv": "--target",
            "compile x.spv -t gfx900 --repeat 0": "--repeat",
            "compile x.spv -t gfx900 --spec 1": "ID=VALUE",
            "compile x.spv -t gfx900 --spec x=1": "ID=VALUE",
            "compile x.spv y.spv -t gfx900 -o out": "directory",
            "compile a/x.spv b/x.spv -t gfx900 -o .": "x.hsaco",
            "opt - --passes nonsense": "nonsense",
            "run - --groups 1,2,3,4": "X[,Y[,Z]]",
            "run - --groups 4294967296": "4294967295",
            "run - --groups=-1": "X[,Y[,Z]]",
            "run - --step-limit=-1": "--step-limit",
            "run - --buffer 0=f": "SET:BINDING",
            "run - --buffer 0:1[=f": "SET:BINDING",
            "run - --buffer 0:0=f --buffer 0:0[0]=g": "already",
            "run - --dump 0:0=f": "--buffer",
            "run - --push -": "standard input",
        }.items():
            with self.subTest(line):
                message = self.error(2, line)
                self.assertRegex(message, "^gpuir: error: (?!gpuir)")
                self.assertIn(cause, message)

    def test_an_unreadable_input_is_named(self) -> None:
        self.assertRegex(self.error(1, "asm missing.s -t gfx900"), "^missing.s: error: cannot read: No such file")
        self.assertRegex(self.error(1, "asm . -t gfx900"), "^.: error: cannot read: Is a directory")

    def test_an_oversized_input_is_refused(self) -> None:
        with (self.folder / "huge").open("wb") as file:
            file.truncate(256 * 2**20 + 1)
        self.assertIn("limit of 256 MiB", self.error(1, "disasm huge"))

    def test_an_output_does_not_replace_its_input(self) -> None:
        self.write("k.s", END)
        self.write("k.ssa", "precious")
        for line in ("asm k.s -o ./k.s", "disasm k.s -o k.s", "compile k.ssa --emit ssa -o ."):
            self.assertIn("would replace the input", self.error(2, f"{line} -t gfx900"))
        self.assertIn("would replace the input", self.error(2, "run k.s --buffer 0:0=k.ssa --dump 0:0=k.s"))
        self.assertEqual((self.read("k.s"), self.read("k.ssa")), (END, b"precious"))

    def test_an_input_of_the_wrong_kind_is_named(self) -> None:
        self.shader("k", COLLATZ)
        for target, other in (("gfx1100", "a740"), ("a740", "gfx1100")):
            self.output(f"compile k.spv -t {target} --emit machine -o k.mir")
            self.output(f"compile k.spv -t {target} --emit ssa -o k.ssa")
            for line, cause in {
                f"compile k.mir -t {other} --stats": f"this machine IR is for {target}",
                f"compile k.mir -t {target} --stats --robust": "bounds checks cannot be added",
                f"compile k.ssa -t {target} --stats --entry other": "no entry point `other`",
                f"check k.spv -t {target}": "this is SPIR-V",
                f"check k.mir -t {target}": "this is IR",
                f"run k.comp -t {target}": "glslang -V",
                f"run k.spv -t {target} --buffer 0:0=k.comp --buffer 0:1=k.comp": "4 bytes of push constants",
            }.items():
                with self.subTest(line):
                    self.assertIn(cause, self.error(1, line))

    def test_glsl_is_known_behind_a_byte_order_mark_and_comments(self) -> None:
        for start in ("\ufeff", "// Licence\r\n\r\n", "/* a\n b */ // c\n"):
            for target in ("gfx900", "a740"):
                self.assertIn("glslang -V", self.error(1, f"check - -t {target}", (start + COLLATZ).encode()))
        self.assertEqual(self.output(ASSEMBLE, stdin=b"#version 2 of the kernel\n" + END), END_HEX)

    def test_a_file_without_code_does_not_pass_the_check(self) -> None:
        for text in (b"", b"; nothing\n", b".rodata\n.long 1\n"):
            self.assertIn("there is no code", self.error(1, "check - -t gfx900", text))
            self.assertIn("there is no code", self.error(1, "check -", self.output("asm - -t gfx900", stdin=text)))

    def test_a_wave_size_must_agree_with_the_object(self) -> None:
        self.shader("k", COLLATZ)
        self.write("f.frag", "#version 450\nlayout(location = 0) out vec4 c;\nvoid main() { c = vec4(1); }")
        for module in ("k.spv", compile_glsl(self.folder / "f.frag").name):
            self.output(f"compile {module} -t gfx1100 --wave 64 -o k.hsaco")
            for command in ("disasm", "check"):
                self.assertEqual(self.text(f"{command} k.hsaco --wave 64"), self.text(f"{command} k.hsaco"))
                self.assertIn("is for wave64, not wave32", self.error(1, f"{command} k.hsaco --wave 32"))

    def test_two_dumps_cannot_share_a_file(self) -> None:
        self.write("in", b"1234")
        line = "run - --buffer 0:0=in --buffer 0:1=in --dump 0:0=out --dump 0:1=./out"
        self.assertIn("would replace an earlier dump", self.error(2, line))

    def test_an_adreno_input_may_have_wide_waves_without_a_target(self) -> None:
        self.shader("k", COLLATZ)
        self.output("compile k.spv -t a740 --wave 128 -o k.ir3")
        self.assertEqual(self.text("check k.ir3 --wave 128"), "")
        self.assertIn(".wave_size 128", self.text("disasm k.ir3 --wave 128"))

    def test_a_failure_leaves_the_output_as_it_was(self) -> None:
        self.write("out", "precious")
        self.error(1, f"{ASSEMBLE} -o out", b"s_nonsense\n")
        self.error(1, f"{ASSEMBLE} -o new", b"s_nonsense\n")
        self.assertEqual((self.files(), self.read("out")), (["out"], b"precious"))

    def test_an_output_keeps_its_link_and_its_permissions(self) -> None:
        self.write("real", "old")
        (self.folder / "real").chmod(0o640)
        (self.folder / "link").symlink_to("real")
        self.output(f"{ASSEMBLE} -o link", stdin=END)
        self.assertEqual((self.files(), self.read("real")), (["link", "real"], END_HEX))
        self.assertEqual((self.folder / "real").stat().st_mode & 0o777, 0o640)

    def test_an_output_may_be_a_stream(self) -> None:
        self.assertEqual(self.output(f"{ASSEMBLE} -o -", stdin=END), END_HEX)
        os.mkfifo(self.folder / "pipe")
        with open(os.open(self.folder / "pipe", os.O_RDONLY | os.O_NONBLOCK), "rb") as pipe:
            self.output(f"{ASSEMBLE} -o pipe", stdin=END)
            self.assertEqual(pipe.read(), END_HEX)

    def test_an_unwritable_output_is_named(self) -> None:
        self.assertRegex(self.error(1, f"{ASSEMBLE} -o no/out", END), "^no/out: error: cannot write")
        self.assertRegex(self.error(1, f"{ASSEMBLE} -o .", END), "^.: error: cannot write: Is a directory")
