"""compile, opt and run."""

import json
import os
import pty
import re
import subprocess
from array import array

from tests.support.compiler import GPUIR
from tests.support.harness import build, run, tool
from tests.tools.fixture import COLLATZ, ToolTest

NUMBERS = [1, 2, 3, 6, 7, 27, 97]
STEPS = [0, 1, 7, 8, 16, 111, 118]
LAUNCH = "--push count.bin --buffer 0:0=numbers.bin --buffer 0:1=steps.bin"

SCALE = """#version 450
layout(local_size_x = 2) in;
layout(constant_id = 3) const int FACTOR = 2;
layout(binding = 0) buffer Data { int data[]; };
void main() { data[gl_GlobalInvocationID.y * 4 + gl_GlobalInvocationID.x] *= FACTOR; }
"""

CROWDED = f"""#version 450
layout(local_size_x = 64) in;
layout(binding = 0) volatile buffer Data {{ int data[]; }};
void main() {{
  {"".join(f"int v{i} = data[gl_LocalInvocationID.x];" for i in range(40))}
  {"".join(f"data[gl_LocalInvocationID.x] = v{i};" for i in range(40))}
}}
"""

OPENCL = "kernel void add(global int* data, int amount) { data[__builtin_amdgcn_workitem_id_x()] += amount; }"


def words(values: list[int]) -> bytes:
    return array("i", values).tobytes()


class CompilerTest(ToolTest):
    def setUp(self) -> None:
        super().setUp()
        self.shader("collatz", COLLATZ)
        self.write("count.bin", words([len(NUMBERS)]))
        self.write("numbers.bin", words(NUMBERS))
        self.write("steps.bin", words([-1] * len(NUMBERS)))

    def test_run_takes_spirv_and_everything_that_compile_emits(self) -> None:
        for target in ("gfx900", "gfx1100", "gfx1100 --wave 64"):
            for emit in ("object", "asm", "ssa", "machine"):
                self.output(f"compile collatz.spv -t {target} --emit {emit} -o {emit}")
            for program in (f"collatz.spv -t {target}", f"ssa -t {target}", "machine", "asm", "object"):
                with self.subTest(target=target, program=program):
                    self.assertEqual(self.output(f"run {program} {LAUNCH} --dump 0:1=-"), words(STEPS))

    def test_groups_and_specialisation_constants_reach_the_kernel(self) -> None:
        self.shader("scale", SCALE)
        line = "run scale.spv -t gfx1100 --buffer 0:0=- --dump 0:0=-"
        data = words([1, 2, 3, 4, 5, 6, 7, 8])
        self.assertEqual(self.output(line, stdin=data), words([2, 4, 3, 4, 5, 6, 7, 8]))
        self.assertEqual(
            self.output(f"{line} --groups 1,2 --spec 3=-1", stdin=data), words([-1, -2, 3, 4, -5, -6, 7, 8])
        )

    def test_run_takes_another_compilers_object(self) -> None:
        flags = ["-x", "cl", "-target", "amdgcn-amd-amdhsa", "-mcpu=gfx900", "-nogpulib", "-O2", "-c"]
        run(tool("clang"), *flags, "-", "-o", "add.o", stdin=OPENCL, cwd=self.folder)
        run(tool("ld.lld"), "-shared", "add.o", "-o", "add.hsaco", cwd=self.folder)
        line = "run add.hsaco --entry add --local 2 --push count.bin --buffer 0:0=- --dump 0:0=-"
        self.assertEqual(self.output(line, stdin=words([10, 20, 30])), words([17, 27, 30]))
        self.assertIn("--spec", self.error(2, "run add.hsaco --spec 0=1"))

    def test_an_object_runs_only_as_it_was_compiled(self) -> None:
        self.output("compile collatz.spv -t gfx1100 -o a.hsaco")
        self.output(f"run a.hsaco -t gfx1100 --wave 32 {LAUNCH}")
        self.assertIn("is for gfx1100, not gfx1030", self.error(1, f"run a.hsaco -t gfx1030 {LAUNCH}"))
        self.assertIn("is for wave32, not wave64", self.error(1, f"run a.hsaco --wave 64 {LAUNCH}"))

    def test_a_fault_leaves_the_dump_as_it_was(self) -> None:
        self.write("count.bin", words([len(NUMBERS) + 1]))
        self.write("out.bin", "precious")
        message = self.error(1, f"run collatz.spv -t gfx900 {LAUNCH} --dump 0:1=out.bin")
        self.assertRegex(message, f"^collatz.spv.*: error: .*lane {len(NUMBERS)}")
        self.assertEqual(self.read("out.bin"), b"precious")

    def test_one_unwritable_dump_keeps_the_others_from_being_written(self) -> None:
        before = self.files()
        message = self.error(1, f"run collatz.spv -t gfx900 {LAUNCH} --dump 0:0=first.bin --dump 0:1=no/second.bin")
        self.assertIn("no/second.bin", message)
        self.assertEqual(self.files(), before)

    def test_trace_statistics_and_step_limit_agree(self) -> None:
        line = f"run collatz.spv -t gfx900 {LAUNCH}"
        statistics = json.loads(self.text(f"{line} --stats"))
        executed = statistics["instructions"]
        self.assertEqual(sum(statistics["by_mnemonic"].values()), executed)
        self.assertEqual(len(self.text(f"{line} --trace").splitlines()), executed)
        self.output(f"{line} --step-limit {executed}")
        self.assertIn(str(executed // 2), self.error(1, f"{line} --step-limit {executed // 2}"))

    def test_stats_is_a_json_line_for_each_input(self) -> None:
        name = 'a "quoted\\ naïve\n😀\x01.spv'
        self.write(name, self.read("collatz.spv"))
        lines = self.text("compile -t gfx1100 --stats --repeat 2 collatz.spv", name).splitlines()
        first, second = map(json.loads, lines)
        self.assertEqual([first["file"], second["file"]], ["collatz.spv", name])
        self.assertGreater(first["compile_us"], 0)

        self.output("compile collatz.spv -t gfx1100 -o a.hsaco")
        listing = run(tool("llvm-objdump"), "-d", "a.hsaco", cwd=self.folder)
        shown = [line for line in listing.splitlines() if "//" in line and "s_code_end" not in line]
        self.assertEqual(first["instructions"], len(shown))

    def test_several_inputs_go_to_a_directory_all_or_none(self) -> None:
        self.shader("scale", SCALE)
        (self.folder / "out").mkdir()
        errors = self.error(1, "compile count.bin scale.spv steps.bin -t gfx900 -o out").splitlines()
        self.assertEqual([line.partition(":")[0] for line in errors], ["count.bin", "steps.bin"])
        self.assertEqual(list((self.folder / "out").iterdir()), [])
        self.output("compile collatz.spv scale.spv -t gfx900 -o out")
        for name in ("collatz", "scale"):
            self.assertEqual(self.read(f"out/{name}.hsaco"), self.output(f"compile {name}.spv -t gfx900"))

    def test_bad_modules_are_refused_with_the_cause(self) -> None:
        self.assertIn("glslang", self.error(1, "compile collatz.comp -t gfx900"))
        cut = self.read("collatz.spv")[:400]
        self.assertRegex(self.error(1, "compile - -t gfx900", cut), r"^<stdin>:byte \d+: error: ")
        self.assertIn("other", self.error(1, "compile collatz.spv -t gfx900 --entry other"))

    def test_opt_runs_the_passes_that_its_help_lists(self) -> None:
        self.assertIn("\n  select ", self.text("opt --help"))
        self.output("compile collatz.spv -t gfx900 --emit ssa -o a.ssa")
        self.output("opt a.ssa -t gfx900 --passes select -o a.mir")
        self.assertIn(b"s_endpgm", self.read("a.mir"))
        self.assertEqual(self.output(f"run a.mir {LAUNCH} --dump 0:1=-"), words(STEPS))

    def test_jobs_change_neither_the_output_nor_its_order(self) -> None:
        self.shader("scale", SCALE)
        line = "compile -t gfx1100 --emit asm " + "collatz.spv scale.spv " * 8
        self.assertEqual(self.output(f"{line} --jobs 5"), self.output(f"{line} --jobs 1"))
        bad = ["steps.bin", "missing.spv", "count.bin", "numbers.bin"]
        errors = self.error(1, f"compile -t gfx900 -j 4 collatz.spv {' '.join(bad)}").splitlines()
        self.assertEqual([error.partition(":")[0] for error in errors], bad)
        self.assertIn("only once", self.error(2, "compile -t gfx900 - -"))

    def test_a_terminal_shows_progress_and_is_left_clean(self) -> None:
        screen, terminal = pty.openpty()
        command = [str(build(GPUIR)), "compile", "-t", "gfx900", "collatz.spv", "collatz.spv"]
        subprocess.run(command, cwd=self.folder, stderr=terminal, check=True)
        os.write(terminal, b"$")
        shown = b""
        while not shown.endswith(b"$"):
            shown += os.read(screen, 1000)
        os.close(terminal)
        os.close(screen)
        self.assertIn(b"1 of 2", shown)
        self.assertTrue(shown.endswith(b"\r\x1b[K$"), shown)

    def test_passes_are_timed_printed_and_skipped(self) -> None:
        line = "compile collatz.spv -t gfx900 -o a.hsaco"
        rows = [row.split() for row in self.error(0, f"{line} --time-passes --repeat 2").splitlines()[1:]]
        *passes, total = [row[0] for row in rows]
        self.assertEqual([*passes[:3], passes[-1], total], ["read", "prepare", "select", "encode", "total"])
        self.assertAlmostEqual(sum(float(row[1]) for row in rows[:-1]), float(rows[-1][1]), delta=len(rows))

        def printed(flags: str) -> list[str]:
            return re.findall(r"^; after (\S+)", self.error(0, f"{line} {flags}"), re.MULTILINE)

        self.assertEqual(printed("--print-after all"), passes)
        self.assertEqual(printed("--print-after branches,select"), ["select", "branches"])
        self.assertEqual(printed("--print-after branches,select --skip branches"), ["select"])
        self.write("a.mir", self.error(0, f"{line} --print-after lower"))
        self.assertEqual(self.output(f"run a.mir {LAUNCH} --dump 0:1=-"), words(STEPS))
        self.assertIn("allocate", self.error(2, f"{line} --print-after nothing"))
        self.assertRegex(self.error(2, f"{line} --skip waits"), "`waits` is not an optional pass.*branches")

    def test_register_budgets_reach_the_allocator(self) -> None:
        self.shader("crowded", CROWDED)

        def statistics(flags: str) -> dict[str, int]:
            return dict(json.loads(self.text(f"compile crowded.spv -t gfx900 --stats {flags}")))

        self.assertGreater(statistics("--no-spill")["vgprs"], 32)
        self.assertLessEqual(statistics("--max-vgprs 16")["vgprs"], 16)
        self.assertEqual(statistics("--waves 10")["waves"], 10)
        self.assertIn("VGPR", self.error(1, "compile crowded.spv -t gfx900 --stats --max-vgprs 16 --no-spill"))
        self.assertIn("SGPR", self.error(1, "compile crowded.spv -t gfx900 --stats --max-sgprs 1"))
