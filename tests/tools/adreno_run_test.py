"""check, asm --fix and run for Adreno."""

import struct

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


class AdrenoRunTest(ToolTest):
    def test_check_names_every_fault_and_fix_cures_them(self):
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

    def test_run_takes_every_level(self):
        self.shader("collatz", COLLATZ)
        self.write("in.bin", struct.pack("<4I", 1, 2, 3, 27))
        self.write("push.bin", struct.pack("<I", 4))
        flags = "--buffer 0:0=in.bin --buffer 0:1=in.bin --push push.bin --dump 0:1=-"
        expected = struct.pack("<4I", 0, 1, 7, 111)
        self.assertEqual(self.output(f"run collatz.spv -t a630 {flags}"), expected)
        for level, target in {"ssa": "-t a740", "machine": "", "asm": "", "object": ""}.items():
            self.output(f"compile collatz.spv -t a740 --emit {level} -o level")
            self.assertEqual(self.output(f"run level {target} {flags}"), expected, level)
