"""run and check on hand-written kernels, and the flags that only they use."""

import json
import struct

from tests.tools.fixture import ToolTest

DESCRIPTOR = """
.rodata
.p2align 6
.amdhsa_kernel twice
  .amdhsa_user_sgpr_kernarg_segment_ptr 1
  .amdhsa_next_free_vgpr 8
  .amdhsa_next_free_sgpr 8
.end_amdhsa_kernel
"""

# Doubles a word for each work-item, through the first eight bytes of the arguments.
TWICE = (
    """
.text
.globl twice
.type twice,@function
twice:
  s_load_b64 s[2:3], s[0:1], 0
  v_lshlrev_b32 v0, 2, v0
  s_waitcnt lgkmcnt(0)
  global_load_b32 v1, v0, s[2:3]
  s_waitcnt vmcnt(0)
  v_add_nc_u32 v1, v1, v1
  global_store_b32 v0, v1, s[2:3]
  s_endpgm
"""
    + DESCRIPTOR
)

COPY = """#version 450
layout(local_size_x = 4) in;
layout(binding = 0) buffer A { uint a[]; };
layout(binding = 1) buffer B { uint b[]; };
void main() { b[gl_LocalInvocationID.x] = a[gl_LocalInvocationID.x] + 1; }
"""

FAR = """#version 450
struct Triple { uint x, y, z; };
layout(binding = 0) buffer Flat { uint result; uint flat_words[]; };
layout(binding = 0) buffer Nested { uint unused; Triple rows[][4]; };
layout(push_constant) uniform Push { uint i, j, k; };
void main() {
  result = 1 + rows[i][j].y + flat_words[k] + flat_words[0x40000000];
  rows[i][j].y = 9;
  flat_words[k] = 7;
}
"""

RUN = "run - -t gfx1100 --local 4 --buffer 0:0=words.bin"


def words(*values: int) -> bytes:
    return struct.pack(f"<{len(values)}I", *values)


class SimulatorTest(ToolTest):
    def setUp(self) -> None:
        super().setUp()
        self.write("words.bin", words(1, 2, 3, 4))

    def test_each_stop_names_its_place_and_dumps_nothing(self) -> None:
        for old, new, message in (
            ("s_waitcnt vmcnt(0)", "", r"v_add_nc_u32.*twice\+0x18.*lane 0: reads v1 before the wait.*vmcnt\(0\)"),
            ("v1, v1, v1", "v1, v1, v5", r"global_store_b32.*lane 0: the stored value in v1.*unwritten bits of v5"),
            ("v0, 2, v0", "v0, 3, v0", r"global_load_b32.*lane 2: reads 4 bytes at offset 16, out of bounds"),
            ("v1, v1, v1", "v8, v1, v1", r"v8 is beyond the 8 VGPRs"),
            ("s_endpgm", "s_sethalt 1", r"s_sethalt 1.*does not model"),
            ("s_endpgm", "s_branch -1", r"s_branch.*step limit of 99 "),
            ("s_endpgm", "", r"global_store_b32.*out of bounds of the code"),
        ):
            with self.subTest(new):
                error = self.error(1, RUN + " --step-limit 99 --dump 0:0=out.bin", TWICE.replace(old, new).encode())
                self.assertRegex(error, message)
                self.assertIn("group 0,0,0, wave 0", error)
                self.assertEqual(self.files(), ["words.bin"])

    def test_assembly_needs_a_kernel_descriptor(self) -> None:
        self.assertIn("no .amdhsa_kernel", self.error(1, RUN, TWICE.replace(DESCRIPTOR, "").encode()))

    def test_a_kernel_without_its_waits_runs_once_it_is_fixed(self) -> None:
        bare = "\n".join(line for line in TWICE.splitlines() if "s_waitcnt" not in line).encode()
        self.assertEqual(self.error(1, "check - -t gfx1100", bare).count("[ReadBeforeWait]"), 2)
        fixed = self.output("asm - -t gfx1100 --fix", stdin=bare)
        self.assertEqual(self.output(RUN + " --dump 0:0=-", stdin=fixed), words(2, 4, 6, 8))

    def test_the_trace_has_a_line_for_each_counted_instruction(self) -> None:
        *trace, line = self.text(RUN + " --groups 2 --trace --stats", stdin=TWICE.encode()).splitlines()
        statistics = json.loads(line)
        self.assertEqual((statistics["waves"], statistics["instructions"], len(trace)), (2, 16, 16))
        self.assertEqual(statistics["by_mnemonic"]["s_waitcnt"], 4)
        self.assertRegex(trace[13], r"^group 1,0,0, wave 0: twice.*v1=\[00000004 00000008 0000000c 00000010\]$")

    def test_address_puts_a_pointer_into_the_push_constants(self) -> None:
        line = "run - -t gfx1100 --local 4 --buffer 3:1=words.bin --dump 3:1=- --address 0="
        self.assertEqual(self.output(line + "3:1", stdin=TWICE.encode()), words(2, 4, 6, 8))
        self.assertIn("buffer 3:2", self.error(1, line + "3:2", TWICE.encode()))

    def test_hidden_replaces_the_hidden_arguments(self) -> None:
        kernel = TWICE.replace("v_add_nc_u32 v1, v1, v1", "s_load_b32 s4, s[0:1], 8\ns_waitcnt 0\nv_mov_b32 v1, s4")
        described = kernel + (
            ".amdgpu_metadata\n---\namdhsa.version: [1, 2]\namdhsa.kernels:\n"
            "  - {.name: twice, .symbol: twice.kd, .args: [{.offset: 0, .size: 8, .value_kind: global_buffer},\n"
            "     {.offset: 8, .size: 4, .value_kind: hidden_block_count_x}],\n"
            "     .kernarg_segment_size: 12, .kernarg_segment_align: 8, .group_segment_fixed_size: 0,\n"
            "     .private_segment_fixed_size: 0, .wavefront_size: 32, .sgpr_count: 8, .vgpr_count: 8,\n"
            "     .max_flat_workgroup_size: 64}\n...\n.end_amdgpu_metadata\n"
        )
        line = RUN + " --groups 3 --dump 0:0=-"
        self.assertEqual(self.output(line, stdin=described.encode()), words(3, 3, 3, 3))
        self.write("hidden.bin", words(9))
        self.assertEqual(self.output(line + " --hidden hidden.bin", stdin=described.encode()), words(9, 9, 9, 9))

    def test_generic_flat_asks_for_the_lds_counter_too(self) -> None:
        code = b"flat_load_dword v0, v[2:3]\ns_waitcnt vmcnt(0)\nv_mov_b32 v1, v0\n"
        self.assertEqual(self.text("check - -t gfx803", stdin=code), "")
        self.assertIn("lgkmcnt(0)", self.error(1, "check - -t gfx803 --generic-flat", code))
        fixed = self.output("asm - -t gfx803 --fix --generic-flat", stdin=code)
        self.assertIn("s_waitcnt vmcnt(0) lgkmcnt(0)", self.text("disasm -", stdin=fixed))

    def test_robust_reads_zero_where_the_plain_shader_stops(self) -> None:
        self.shader("copy", COPY)
        self.write("short.bin", words(7, 8))
        for target in ("gfx900", "gfx1100"):
            line = f"run copy.spv -t {target} --buffer 0:0=short.bin --buffer 0:1=words.bin --dump 0:1=-"
            self.assertRegex(self.error(1, line), "lane 2: .*out of bounds of buffer 0:0")
            self.assertEqual(self.output(line + " --robust"), words(8, 9, 1, 1))

    def test_robust_does_not_let_an_offset_wrap_into_the_buffer(self) -> None:
        self.shader("far", FAR)
        start = list(range(100, 132))
        self.write("data.bin", words(*start))
        far = (2**30, 2**30 - 1, 2**28, 2**31, 2**32 - 1, 2**32 // 12 + 1, 2**32 // 48 + 1, 2**29 + 1)
        # Pairs of indices. In the last ones only the sum of the offsets wraps.
        pairs = [*((i, i) for i in far), (2**31 // 48 + 1, 2**31 // 12), (2**32 // 48 - 1, 8)]
        for target in ("gfx600", "gfx900", "gfx1100", "gfx1200", "a740"):
            line = f"run far.spv -t {target} --robust --buffer 0:0=data.bin --push push.bin --dump 0:0=-"
            for i, j in pairs:
                with self.subTest(target=target, i=i, j=j):
                    self.write("push.bin", words(i, j, i if i == j else 2**30))
                    self.assertEqual(self.output(line), words(1, *start[1:]))
            self.write("push.bin", words(1, 2, 3))
            self.assertEqual(self.output(line), words(1 + 120 + 104, *start[1:4], 7, *start[5:20], 9, *start[21:]))

    def test_a_stop_in_compiled_code_does_not_name_a_byte_of_the_module(self) -> None:
        self.shader("copy", COPY)
        self.write("short.bin", words(7, 8))
        error = self.error(1, "run copy.spv -t a740 --buffer 0:0=short.bin --buffer 0:1=words.bin")
        self.assertRegex(error, r"^<code of copy.spv>:byte \d+: error: ")

    def test_force_waits_adds_waits_and_keeps_the_result(self) -> None:
        self.shader("copy", COPY)
        line = "run copy.spv -t gfx1100 --buffer 0:0=words.bin --buffer 0:1=words.bin --dump 0:1=out.bin --stats"
        usual, forced = (json.loads(self.text(line + flag))["by_mnemonic"] for flag in ("", " --force-waits"))
        self.assertEqual(self.read("out.bin"), words(2, 3, 4, 5))
        self.assertEqual((usual.get("s_waitcnt_vscnt"), forced.get("s_waitcnt_vscnt")), (None, 1))
