"""check, asm --fix and run for Adreno."""

import random
import struct

from tests.support import glslang
from tests.support.harness import ROOT
from tests.tools.fixture import COLLATZ, ToolTest

# Doubles the words of the first two fibers, with no delay slot or flag.
TWICE = """\
cmps.u.ge p0.x, r0.x, 2
br p0.x, #done
ldib.b.untyped.1d.u32.1.imm.base0 r1.x, r0.x, 0
add.u r1.x, r1.x, r1.x
stib.b.untyped.1d.u32.1.imm.base0 r1.x, r0.x, 0
done:
end
"""
FLAGS = "--buffer 0:0=in.bin --dump 0:0=-"
TURNIP = ROOT / "tests/ir3/turnip"


class AdrenoRunTest(ToolTest):
    def test_check_names_every_fault_and_fix_cures_them(self) -> None:
        self.write("twice.s", TWICE)
        self.write("in.bin", struct.pack("<3I", 5, 6, 7))
        findings = self.error(1, "check twice.s -t a740").splitlines()
        self.assertEqual([line.split(":")[1] for line in findings], ["2", "4", "5", "7"])
        self.assertIn("twice.s:2:1: error: `br p0.x", self.error(1, f"run twice.s -t a740 --local 3 {FLAGS}"))

        self.output("asm twice.s -t a740 --fix -o twice.ir3")
        self.output("check twice.ir3")
        self.write("fixed.s", self.output("disasm twice.ir3"))
        for program in ("twice.ir3", "fixed.s"):
            self.assertEqual(self.output(f"run {program} --local 3 {FLAGS}"), struct.pack("<3I", 10, 12, 7))
        trace = self.text("run twice.ir3 --local 3 --buffer 0:0=in.bin --trace")
        self.assertIn("r1.x=[0000000a 0000000c]", trace)
        self.assertIn("is for a740, not a630", self.error(1, "check twice.ir3 -t a630"))
        self.assertIn("already compiled", self.error(2, "run twice.ir3 --robust"))

    def test_run_takes_every_level(self) -> None:
        self.shader("collatz", COLLATZ)
        self.write("in.bin", struct.pack("<4I", 1, 2, 3, 27))
        self.write("push.bin", struct.pack("<I", 4))
        flags = "--buffer 0:0=in.bin --buffer 0:1=in.bin --push push.bin --dump 0:1=-"
        expected = struct.pack("<4I", 0, 1, 7, 111)
        self.assertEqual(self.output(f"run collatz.spv -t a630 {flags}"), expected)
        for level, target in {"ssa": "-t a740", "machine": "", "asm": "", "object": ""}.items():
            self.output(f"compile collatz.spv -t a740 --emit {level} -o level")
            self.assertEqual(self.output(f"run level {target} {flags}"), expected, level)

    def test_check_holds_a_shader_to_its_stage_and_its_chip(self) -> None:
        for text, words in {
            "mov.u32u32 r0.x, c256.x": "257 vec4 consts, which can have 256",
            ".wave_size 128\nmov.u32u32 r32.x, 0": "33 vec4 registers, but a wave of 128 fibers can have 32 on a660",
            ".kind vertex\n.wave_size 128": "whose waves have 64 fibers",
            ".kind vertex\nsamgq.base0 (f32)(x)r4.x, r0.x, s#0, t#0": "use `samgp0` to `samgp3`",
            ".kind fragment\nbar.g\n(sy)(ss)nop": "only a compute shader has",
            ".kind fragment\nflat.b (ei)r0.x, 0, 0\nflat.b r0.y, 1, 1": "has freed it",
        }.items():
            self.write("bad.s", f"{text}\nend\n")
            self.assertIn(words, self.error(1, "check bad.s -t a660"))
        for text in (
            "mov.u32u32 r0.x, c255.w",
            ".wave_size 128\nmov.u32u32 r31.w, 0",
            ".kind vertex\nmov.u32u32 r0.x, c256.x",
        ):
            self.write("good.s", f"{text}\nend\n")
            self.output("check good.s -t a660")

    def floats(self, name: str, values: list[float]) -> None:
        self.write(name, struct.pack(f"<{len(values)}f", *values))

    def eighths(self, name: str, count: int) -> None:
        source = random.Random(name)
        self.floats(name, [source.randrange(1, 9) / 8 for _ in range(count)])

    def test_an_image_kernel_gives_what_turnips_does(self) -> None:
        self.shader("ours", (TURNIP / "ubo_image.comp").read_text())
        for name, count in {"uniforms": 8 + 64, "image": 4 * 16 * 8, "texture": 4 * 8 * 4}.items():
            self.eighths(name, count)
        image = "format=r32g32b32a32_sfloat"
        flags = f"--groups 2,1,1 --buffer 0:4=uniforms --image 0:5={image},size=16x8,file=image --dump 0:5=- "
        flags += f"--image 0:6={image},size=8x4,file=texture --sampler 0:6=filter=linear"
        for chip in ("a630", "a740"):
            theirs = self.output(f"run {flags} --local 8,8,1", str(TURNIP / f"ubo_image.{chip}.lst"))
            self.assertNotEqual(theirs, self.read("image"))
            self.assertEqual(self.output(f"run ours.spv -t {chip} {flags}"), theirs)

    def test_a_stage_draws_with_turnips_other_one_at_every_level(self) -> None:
        sources = {stage: (TURNIP / f"draw.{stage}").read_text() for stage in ("vert", "frag")}
        for stage, module in glslang.link(sources).items():
            self.write(f"{stage}.spv", module)
        corners = ((0, 0), (0, 16), (16, 0))
        self.floats("vertices", [n for x, y in corners for n in (x, y, 0, 1, x / 16, y / 16, x, 0.5)])
        self.floats("matrix", [0.25, 0, 0, 0, 0, 0.25, 0, 0, 0, 0, 1, 0, -1, -1, 0, 1])
        self.eighths("texture", 4 * 4 * 4)
        wide = "format=r32g32b32a32_sfloat"
        flags = "--draw vertices=3,first_instance=6 --size 8x8 --push matrix --vertex-buffer 0=stride=32,file=vertices "
        flags += f"--attribute 0=buffer=0,{wide} --attribute 1=buffer=0,{wide},offset=16 "
        flags += f"--image 0:6={wide},size=4x4,file=texture --color 0={wide} --dump color0=-"
        for chip in ("a630", "a740"):
            for stage in sources:
                self.write(f"{stage}.lst", (TURNIP / f"draw-{stage}.{chip}.lst").read_text())
            theirs = self.output(f"run vert.lst frag.lst {flags}")
            self.assertGreater(len(set(struct.iter_unpack("4f", theirs))), 8)
            self.assertEqual(self.output(f"run vert.spv frag.spv -t {chip} {flags}"), theirs)
            for level in ("ssa", "machine", "asm", "object"):
                for stage in sources:
                    self.output(f"compile {stage}.spv -t {chip} --emit {level} -o {stage}.ours")
                for pair in ("vert.ours frag.lst", "vert.lst frag.ours"):
                    self.assertEqual(self.output(f"run {pair} -t {chip} {flags}"), theirs, f"{pair} as {level}")

    def test_a_fragment_shader_finds_its_view_among_the_varyings(self) -> None:
        head = "#version 450\n#extension GL_EXT_multiview : require\n"
        sources = {
            "vert": head + "layout(location = 0) in vec4 at; layout(location = 0) flat out ivec2 pair;\n"
            "void main() { gl_Position = at; pair = ivec2(5, gl_ViewIndex + 6); }",
            "frag": head + "layout(location = 0) flat in ivec2 pair; layout(location = 0) out ivec4 color;\n"
            "void main() { color = ivec4(pair, gl_ViewIndex, 7); }",
        }
        for stage, module in glslang.link(sources).items():
            self.write(f"{stage}.spv", module)
        flags = "--rect=-1,-1,2,2 --size 1x1 --color 0=format=r32g32b32a32_sint --dump color0=-"
        self.assertEqual(self.output(f"run vert.spv frag.spv -t a740 {flags}"), struct.pack("<4i", 5, 6, 0, 7))
        self.assertIn("kind:view_index", self.text("compile vert.spv -t a740 --emit asm"))
        fragment = self.text("compile frag.spv -t a740 --emit asm")
        self.assertRegex(fragment, r"\.varying .*packed_location:2 .*source:view_index")
        self.assertNotIn("kind:view_index", fragment)
        # An erratum forbids a fragment shader without consts on a740.
        self.assertIn(".const_length 4", fragment)
        self.assertNotIn(".const_length 4", self.text("compile frag.spv -t a750 --emit asm"))
