"""AMD shaders for a driver: their files, the ABI's flags, and what only a stated ABI can reach."""

import math
import struct
from collections.abc import Sequence

from tests.support.compiler import compile_glsl
from tests.tools.fixture import COLLATZ, ToolTest

_HEAD = """#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : enable
#extension GL_EXT_shader_16bit_storage : enable
#extension GL_EXT_nonuniform_qualifier : enable
#extension GL_EXT_demote_to_helper_invocation : enable
#extension GL_EXT_fragment_shader_barycentric : enable
"""
_COVER = "gl_Position = vec4(gl_VertexIndex % 2 * 4 - 1, gl_VertexIndex / 2 * 4 - 1, 0, 1);"
_PLAIN_VERTEX = f"void main() {{ {_COVER} }}"
_FLOATS = "--color 0=format=r32g32b32a32_sfloat"
_GENERATIONS = ("gfx600", "gfx803", "gfx900", "gfx1030", "gfx1100", "gfx1200")


class ShaderTest(ToolTest):
    def glsl(self, name: str, source: str) -> None:
        """Makes vert.spv or frag.spv."""
        self.write(f"{name}.{name}", _HEAD + source)
        compile_glsl(self.folder / f"{name}.{name}")

    def pair(self, vertex: str, fragment: str) -> None:
        self.glsl("vert", vertex)
        self.glsl("frag", fragment)

    def draw(
        self, target: str, flags: str = "", size: str = "1x1", layout: str = "f", draw: str = "vertices=3"
    ) -> list[float]:
        colors = "" if "--color" in flags else _FLOATS
        self.output(
            f"run vert.spv frag.spv -t {target} --verify --size {size} --draw {draw} {colors} {flags} --dump color0=out"
        )
        return [value for (value,) in struct.iter_unpack(layout, self.read("out"))]

    def assert_close(self, actual: list[float], expected: Sequence[float], tolerance: float = 1e-5) -> None:
        self.assertEqual(len(actual), len(expected))
        self.assertTrue(all(abs(a - b) <= tolerance for a, b in zip(actual, expected, strict=True)), f"{actual}")

    def test_every_form_of_a_shader_gives_the_same_file(self) -> None:
        table = ", ".join(str(i * i) for i in range(20))
        self.glsl(
            "frag",
            f"""layout(location = 0) flat in int i; layout(location = 0) out vec4 color;
            void main() {{ const float table[] = {{{table}}}; if (i < 0) discard; color = vec4(table[i]); }}""",
        )
        for target in ("gfx803", "gfx1030 --wave 64", "gfx1200"):
            with self.subTest(target):
                self.output(f"compile frag.spv -t {target} -o direct")
                self.output("check direct")
                self.output(f"compile frag.spv -t {target} --emit machine -o frag.mir")
                self.output(f"compile frag.mir -t {target} -o through_ir")
                self.output("disasm direct -o frag.s")
                self.output("check frag.s")
                self.output("asm frag.s -o through_text")
                self.assertEqual(self.text("disasm through_text"), self.read("frag.s").decode())
                self.assertEqual(self.read("through_ir"), self.read("direct"))
                self.assertIn("kills: true", self.read("frag.s").decode())

    def test_a_description_that_cannot_be_right_is_refused(self) -> None:
        self.glsl("vert", _PLAIN_VERTEX)
        text = self.text("compile vert.spv -t gfx900 --emit asm")
        for old, new, message in (
            ("version: 1\n", "version: 2\n", "version 1"),
            ("stage: vertex", "stage: mesh", "`stage` has a bad value"),
            ("symbol: main", "symbol: other", "must be at the symbol"),
        ):
            self.output("asm - -o bad", stdin=text.replace(old, new).encode())
            self.assertIn(message, self.error(1, "check bad"))

    def test_an_abi_that_cannot_be_met_is_refused(self) -> None:
        self.pair(
            _PLAIN_VERTEX,
            "layout(binding = 2) uniform sampler2D s; layout(location = 0) out vec4 c;"
            "void main() { c = texture(s, gl_FragCoord.xy); }",
        )
        for status, line, message in (
            (1, "vert.spv -t gfx1100 --stage vertex", "gfx1100 has no vertex stage"),
            (1, "vert.spv -t gfx900 --stage hull", "cannot run in the hull stage"),
            (1, "frag.spv -t gfx942", "gfx942 has no fragment stage"),
            (1, "vert.spv -t gfx900 --user-data kind=view_index", "lacks the user data `base_vertex`"),
            (1, "vert.spv -t gfx1030 --user-data kind=base_vertex,sgpr=3", "within s8 to s39"),
            (1, "vert.spv -t gfx900 --user-data kind=base_vertex --user-data kind=view_index", "SGPR that is taken"),
            (1, "frag.spv -t gfx900 --descriptor kind=image,binding=2", "no place for this descriptor of binding 0:2"),
            (1, "frag.spv -t gfx900 --descriptor offset=6", "no multiple of 4"),
            (1, "vert.spv -t gfx900 --fetch data_format=b8,number_format=float", "a format that gfx900 lacks"),
            (1, "vert.spv -t gfx900 --user-data kind=scratch,dwords=2,index=1", "the scratch offset"),
            (2, "vert.spv -t gfx900 --fetch place=1", "'place' is none of location, binding"),
            (2, "frag.spv -t gfx900 --export 8=fp16", "0 to 7"),
            (2, "frag.spv -t gfx900 --stage pixel", "'pixel' is none of compute"),
        ):
            with self.subTest(line):
                self.assertIn(message, self.error(status, f"compile {line} -o out"))

    def test_a_compute_shader_for_a_driver_has_descriptors_and_no_arguments(self) -> None:
        self.shader("collatz", COLLATZ)
        text = self.text("compile collatz.spv -t gfx1030 --stage compute --verify --emit asm")
        for part in ("stage: compute", "kind: buffer", "buffer_store_dword", "amdhsa.kernels: []"):
            self.assertIn(part, text)

    def test_a_target_without_a_colour_has_a_format_where_the_hardware_needs_one(self) -> None:
        for body, formats in (("", 0x1), ("c = vec4(1);", 0x911)):
            self.glsl("frag", f"layout(location = 2) out vec4 c; void main() {{ {body} }}")
            self.assertIn(f"color_formats: {formats}\n", self.text("compile frag.spv -t gfx1100 --emit asm"))

    def test_vertex_formats(self) -> None:
        self.pair(
            f"layout(location = 3) in vec4 a; layout(location = 0) flat out vec4 v; void main() {{ v = a; {_COVER} }}",
            "layout(location = 0) flat in vec4 v; layout(location = 0) out vec4 c; void main() { c = v; }",
        )
        for name, fields, offset, data, expected in (
            ("r32g32b32_sfloat", "b32_32_32", 4, struct.pack("3f", 1, 2, 3), [1, 2, 3, 1]),
            ("b8g8r8a8_unorm", "b8_8_8_8,number_format=unorm,bgra=1", 0, bytes([0, 51, 102, 255]), [0.4, 0.2, 0, 1]),
            ("r16g16_sscaled", "b16_16,number_format=sscaled", 2, struct.pack("2h", -7, 9), [-7, 9, 0, 1]),
            ("a2b10g10r10_snorm_pack32", "b2_10_10_10,number_format=snorm", 0, b"\xff\x01\0\xc0", [1, 0, 0, -1]),
        ):
            self.write("vertices", (bytes(offset) + data).ljust(16, b"\0") * 3)
            flags = f"--vertex-buffer 0=stride=16,file=vertices --attribute 3=buffer=0,format={name},offset={offset}"
            for target in _GENERATIONS:
                with self.subTest(name=name, target=target):
                    fetch = f"--fetch location=3,binding=1,offset={offset},data_format={fields}"
                    self.assert_close(self.draw(target, f"{flags} {fetch}"), expected)

    def test_instances_share_an_element(self) -> None:
        self.pair(
            f"layout(location = 0) in float a; layout(location = 0) flat out vec2 v;"
            f"void main() {{ v = vec2(a, gl_InstanceIndex); {_COVER} }}",
            "layout(location = 0) flat in vec2 v; layout(location = 0) out vec4 c; void main() { c = v.xyxy; }",
        )
        self.write("vertices", struct.pack("9f", *range(9)))
        flags = "--vertex-buffer 0=stride=4,rate=instance,file=vertices --attribute 0=buffer=0,format=r32_sfloat"
        for target, divisor in zip(_GENERATIONS, (0, 1, 2, 3, 7, 6), strict=True):
            pixel = self.draw(
                target,
                f"{flags} --fetch per_instance=1,divisor={divisor}",
                draw="vertices=3,instances=7,first_instance=2",
            )
            self.assertEqual(pixel[:2], [2 + (6 // divisor if divisor else 0), 8], target)

    def test_export_formats(self) -> None:
        for kind, value, target_format, layout, exports in (
            ("vec4", "0.25, 0.5, 0.75, 1", "r32g32b32a32_sfloat", "f", ("fp16", "unorm16", "snorm16")),
            ("f16vec4", "0.25, 0.5, 0.75, 1", "r32g32b32a32_sfloat", "f", ("fp16", "unorm16", "abgr32")),
            ("ivec4", "-3, 4, 500, -600", "r32g32b32a32_sint", "i", ("sint16",)),
            ("i16vec4", "-3, 4, 500, -600", "r32g32b32a32_sint", "i", ("sint16", "abgr32")),
            ("uvec4", "3, 4, 500, 60000", "r32g32b32a32_uint", "I", ("uint16",)),
        ):
            self.pair(
                _PLAIN_VERTEX,
                f"layout(location = 0) out {kind} c; void main() {{ c = {kind}(vec4({value}) * gl_FragCoord.x * 2); }}",
            )
            for export in exports:
                for target in ("gfx700", "gfx900", "gfx1100"):
                    with self.subTest(kind=kind, export=export, target=target):
                        pixel = self.draw(
                            target, f"--export 0={export} --color 0=format={target_format}", layout=layout
                        )
                        self.assert_close(pixel, [float(part) for part in value.split(",")], 1e-4)

    def test_halves_corners_and_weights_that_differ_by_lane(self) -> None:
        self.pair(
            f"""layout(location = 0) out f16vec2 h; layout(location = 1) out float corner;
            layout(location = 2) out float x;
            void main() {{
              {_COVER} h = f16vec2(gl_Position.xy); corner = gl_VertexIndex + 5; x = gl_Position.x + 1;
            }}""",
            """layout(location = 0) in f16vec2 h; layout(location = 1) pervertexEXT in float corner[];
            layout(location = 2) in float x; layout(location = 0) out vec4 c;
            void main() {
              c = vec4(h, corner[0] + corner[1] * 10 + corner[2] * 100, 0);
              for (int i = 0; i < int(gl_FragCoord.x); ++i) c.w += interpolateAtOffset(x, vec2(0.25 * (i + 1), 0));
            }""",
        )
        for target in (*_GENERATIONS, "gfx810"):
            with self.subTest(target):
                self.assert_close(self.draw(target, size="2x1"), [-0.5, 0, 765, 0, 0.5, 0, 765, 1.75], 1e-3)

    def test_scratch_and_spills_beside_helper_lanes(self) -> None:
        sums = "".join(f"float v{i} = sin(x + {i});" for i in range(24))
        product = "+".join(f"v{i} * v{23 - i} * float(a[n + {i}])" for i in range(24))
        array = "int a[40]; for (int i = 0; i < 32 + n; ++i) a[i] = i;"
        body = f"float work(float x, int n) {{ {array} {sums} return {product}; }}"
        self.pair(
            f"{body} layout(location = 0) out float v; void main() {{ {_COVER} v = work(1, gl_InstanceIndex); }}",
            f"""{body} layout(location = 0) in float v; layout(location = 0) out vec4 c;
            void main() {{ float w = work(gl_FragCoord.x + 0.5, int(gl_FragCoord.y)); c = vec4(v, w, dFdx(w), 0); }}""",
        )

        def work(x: float) -> float:
            return sum(math.sin(x + i) * math.sin(x + 23 - i) * i for i in range(24))

        for target in _GENERATIONS:
            with self.subTest(target):
                self.assert_close(self.draw(target, "--max-vgprs 12"), [work(1), work(1), work(2) - work(1), 0], 0.01)

    def test_a_spilled_input_is_kept_for_helper_lanes_too(self) -> None:
        self.pair(
            _PLAIN_VERTEX,
            """layout(binding = 0) uniform sampler2D t; layout(location = 0) out vec4 c;
            void main() {
              vec4 a[5], sum = vec4(0);
              for (int i = 0; i < 5; ++i) sum += a[i] = textureLod(t, sum.xy, 0);
              for (int i = 4; i >= 0; --i) sum = textureLod(t, sum.xy, 0) + sum * a[i];
              c = dFdx(gl_FragCoord.xyxy + dot(sum, sum));
            }""",
        )
        for target in _GENERATIONS:
            pixel = self.draw(target, "--max-vgprs 14 --image 0:0=format=r8g8b8a8_unorm,size=2x2")
            self.assertEqual(pixel, [1, 0, 1, 0], target)

    def test_the_centroid_of_a_covered_pixel_is_its_centre(self) -> None:
        self.pair(
            f"layout(location = 0) out float x; void main() {{ {_COVER} x = gl_Position.x + 3; }}",
            """layout(location = 0) in float x; layout(location = 0) out vec4 c;
            void main() { c = vec4(x, interpolateAtCentroid(x), 0, 0); }""",
        )
        for target in ("gfx803", "gfx1200"):
            self.assert_close(self.draw(target, size="2x2")[:2], [2.5, 2.5])

    def test_demoted_lanes_compute_for_their_quad_and_write_nothing(self) -> None:
        self.pair(
            _PLAIN_VERTEX,
            """layout(binding = 0) buffer B { uint count; } b[2]; layout(location = 0) out vec4 c;
            void main() {
              int x = int(gl_FragCoord.x);
              for (int i = 0; i <= x; ++i) {
                atomicAdd(b[nonuniformEXT(x % 2)].count, 1);
                if (i == 1 && x != 2) demote;
              }
              c = vec4(dFdxFine(float(x * x)), helperInvocationEXT(), 0, 0);
            }""",
        )
        self.write("zero", bytes(4))
        buffers = "--buffer 0:0[0]=zero --buffer 0:0[1]=zero --dump 0:0[0]=even --dump 0:0[1]=odd"
        for target in (*_GENERATIONS, "gfx1030 --robust", "gfx1100 --wave 64"):
            with self.subTest(target):
                self.assertEqual(self.draw(target, buffers, size="4x1")[::4], [1, 0, 5, 0])
                self.assertEqual((self.read("even"), self.read("odd")), (struct.pack("I", 4), struct.pack("I", 4)))

    def test_a_shader_with_no_colour_can_discard(self) -> None:
        self.glsl("vert", _PLAIN_VERTEX)
        for writes, depth in (("", 0), ("gl_FragDepth = 0.25;", 0.25)):
            self.glsl("frag", f"void main() {{ if (gl_FragCoord.x > 1) discard; {writes} }}")
            for target in ("gfx600", "gfx1030", "gfx1100"):
                with self.subTest(writes=writes, target=target):
                    self.draw(target, "--depth clear=1 --dump depth=depth", size="40x1")
                    self.assertEqual(self.read("depth"), struct.pack("40f", depth, *[1] * 39))

    def test_the_second_source_of_a_blend_leaves_the_first_in_its_pixel(self) -> None:
        self.pair(
            _PLAIN_VERTEX,
            """layout(location = 0, index = 0) out vec4 a; layout(location = 0, index = 1) out vec4 b;
            void main() { a = vec4(gl_FragCoord.x); b = vec4(-gl_FragCoord.x); }""",
        )
        for target in ("gfx900", "gfx1100", "gfx1200 --wave 64"):
            self.assertEqual(self.draw(target, size="3x1")[::4], [0.5, 1.5, 2.5], target)
