"""`gpuir run` with images, and with a vertex and a fragment shader."""

import struct
import zlib

from tests.support.compiler import compile_glsl
from tests.tools.fixture import ToolTest

VERTEX = """#version 450
layout(location = 0) in vec4 position;
layout(location = 0) out vec2 uv;
void main() { gl_Position = position; uv = position.xy * 0.5 + 0.5; }
"""
TEXTURED = """#version 450
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;
layout(binding = 0) uniform sampler2D picture;
void main() { color = texture(picture, uv); }
"""
STRIPES = """#version 450
layout(location = 0) in vec2 corner;
layout(location = 1) in vec4 tint;
layout(location = 0) flat out vec4 shade;
void main() {
  gl_Position = vec4((corner.x + gl_InstanceIndex) / 32 - 1, corner.y * 2 - 1, tint.a, 1);
  shade = tint;
}
"""
FLAT = """#version 450
layout(location = 0) flat in vec4 shade;
layout(location = 1) out vec4 color;
void main() { color = shade; }
"""
TRANSPOSE = """#version 450
layout(local_size_x = 2, local_size_y = 2) in;
layout(binding = 0) uniform utextureBuffer source;
layout(binding = 1, r16ui) uniform uimage2D result;
void main() {
  ivec2 at = ivec2(gl_LocalInvocationID);
  imageStore(result, at, texelFetch(source, 2 * at.x + at.y));
}
"""
COUNT = """#version 450
layout(local_size_y = 2) in;
layout(binding = 0) buffer Out { uint values[]; };
layout(push_constant) uniform Push { uint base; };
void main() {
  uint i = 4 * gl_WorkGroupID.z + gl_GlobalInvocationID.y;
  values[i] = base * gl_NumWorkGroups.y + i;
}
"""
DRAW = "run quad.spv textured.spv -t gfx1100 --rect=-1,-1,2,2 --size 2x2"
PIXELS = bytes([255, 0, 0, 255, 0, 200, 0, 255, 0, 0, 100, 128, 7, 8, 9, 10])


def png(width: int, height: int, pixels: bytes) -> bytes:
    def chunk(kind: bytes, data: bytes) -> bytes:
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    rows = b"".join(b"\0" + pixels[4 * width * y : 4 * width * (y + 1)] for y in range(height))
    header = chunk(b"IHDR", struct.pack(">IIBBBBB", width, height, 8, 6, 0, 0, 0))
    return b"\x89PNG\r\n\x1a\n" + header + chunk(b"IDAT", zlib.compress(rows)) + chunk(b"IEND", b"")


class DrawingTest(ToolTest):
    def stage(self, name: str, source: str) -> None:
        self.write(name, source)
        compile_glsl(self.folder / name)

    def textured(self) -> None:
        self.stage("quad.vert", VERTEX)
        self.stage("textured.frag", TEXTURED)
        self.write("in.png", png(2, 2, PIXELS))

    def test_a_png_is_sampled_and_written(self) -> None:
        self.textured()
        self.output(f"{DRAW} --image 0:0=file=in.png --dump color0=out.PNG")
        self.assertEqual(self.read("out.PNG")[:24], self.read("in.png")[:24])
        self.assertEqual(self.output(f"{DRAW} --image 0:0=file=out.PNG --dump color0=-"), PIXELS)

    def test_compiled_shaders_draw_with_a_filter_and_a_scissor(self) -> None:
        self.textured()
        for name in ("quad", "textured"):
            self.output(f"compile {name}.spv -t gfx900 -o {name}.o")
        self.write("ramp", struct.pack("<2f", 0, 8))
        drawn = self.output(
            "run quad.o textured.o --rect=-1,-1,2,2 --size 4x1 --scissor 1,0,3,1 --dump color0=-"
            " --image 0:0=format=r32_sfloat,size=2x1,file=ramp --sampler 0:0=filter=linear,address=clamp_to_edge"
            " --color 0=format=r32_sfloat,clear=-1:0:0:0"
        )
        self.assertEqual(struct.unpack("<4f", drawn), (-1, 2, 6, 8))
        self.assertIn("must be a vertex shader", self.error(1, "run textured.o quad.o --rect 0,0,1,1"))
        self.assertIn("a draw needs a vertex", self.error(1, "run textured.o"))

    def test_instances_fill_several_groups_and_meet_the_depth_test(self) -> None:
        self.stage("stripes.vert", STRIPES)
        self.stage("flat.frag", FLAT)
        self.write("corners", bytes([0, 0, 255, 0, 0, 255, 255, 255]))
        tints = [bytes([i, 2 * i, 3, 4 * i]) for i in range(64)]
        self.write("tints", b"".join(tints))
        expected = b"".join(tints[i] if i >= 2 and 4 * i < 0.75 * 255 else bytes(4) for i in range(64))
        for target in ("gfx803", "gfx1030", "gfx1200"):
            drawn = self.output(
                f"run stripes.spv flat.spv -t {target} --size 64x1 --depth clear=0.75 --color 1 --dump color1=-"
                " --vertex-buffer 0=stride=2,file=corners --attribute 0=buffer=0,format=r8g8_unorm"
                " --vertex-buffer 5=stride=4,rate=instance,file=tints --attribute 1=buffer=5,format=r8g8b8a8_unorm"
                " --draw vertices=4,topology=triangle_strip,first_instance=2,instances=62"
            )
            self.assertEqual(drawn, expected, target)

    def test_a_kernel_takes_a_texel_buffer_and_a_storage_image(self) -> None:
        self.shader("transpose", TRANSPOSE)
        self.write("source", bytes([1, 2, 3, 4]))
        line = "run transpose.spv -t gfx900 --image 0:0=type=buffer,format=r8_uint,size=4,file=source"
        result = self.output(f"{line} --image 0:1=format=r16_uint,size=2x2 --dump 0:1=-")
        self.assertEqual(struct.unpack("<4H", result), (1, 3, 2, 4))
        self.assertIn("image 0:1 (not given)", self.error(1, line))

    def test_a_compute_shader_runs_with_a_drivers_user_data(self) -> None:
        self.shader("count", COUNT)
        self.write("zeros", bytes(32))
        self.write("push", struct.pack("<I", 100))
        counts = " ".join(f"--user-data kind=workgroup_count,index={i},sgpr={4 + i}" for i in range(3))
        short = f"--user-data kind=descriptors,sgpr=2 --user-data kind=push_constant,sgpr=3 {counts}"
        for flags in ("-t gfx803 --stage compute", "-t gfx1200 --stage compute", f"-t gfx1030 {short}"):
            result = self.output(f"run count.spv {flags} --groups 1,2,2 --push push --buffer 0:0=zeros --dump 0:0=-")
            self.assertEqual(struct.unpack("<8I", result), tuple(range(200, 208)), flags)

    def test_bad_files_are_named(self) -> None:
        self.textured()
        self.write("cut.png", self.read("in.png")[:50])
        self.write("huge.png", png(60000, 60000, b""))
        self.write("short", bytes(15))
        for flags, message in {
            "": "image 0:0 (not given)",
            "--image 0:0=file=cut.png": "cut.png: error: this is no PNG",
            "--image 0:0=file=huge.png": "256 MiB",
            "--image 0:0=format=r32_uint,size=2x2,file=short": "short: error: the image needs 16 bytes",
            "--image 0:0=format=r32_sfloat,size=4,type=buffer": "must not be a texel buffer",
            "--attribute 3=buffer=1,format=r8_unorm": "vertex buffer 1, which is not given",
        }.items():
            self.assertIn(message, self.error(1, f"{DRAW} {flags} --dump color0=out.png"))
        self.assertNotIn("out.png", self.files())

    def test_bad_flags_are_usage_errors(self) -> None:
        for line, message in {
            "run a --rect 0,0,1,1": "two inputs",
            "run a b": "--draw or --rect",
            "run a b --rect 0,0,1": "X,Y,W,H",
            "run a b --draw vertices=3 --groups 2": "--groups",
            "run a b --draw vertices=3,topology=points": "triangle_list, triangle_strip",
            "run a b --draw vertices=3 --size 0x4": "1 to 16384",
            "run a b --draw vertices=3 --samples 3": "1, 2, 4 or 8",
            "run a b --draw vertices=3 --color 0=clear=1:nan:0:0": "4 numbers",
            "run a b --draw vertices=3 --dump depth=d": "--depth",
            "run a b --draw vertices=3 --depth --dump color1=d": "--color",
            "run a --image 0:0=size=4": "format=",
            "run a --image 0:0=format=bc7,size=4": "no format 'bc7'",
            "run a --image 0:0=format=r8_uint,size=4x4,levels=4": "1 to 3 levels",
            "run a --image 0:0=format=r32_uint,size=16384x16384": "256 MiB",
            "run a --sampler 0:0=fliter=linear": "filter, mag",
            "run a --sampler 0:0=bias=1,bias=2": "twice",
        }.items():
            self.assertIn(message, self.error(2, line), line)
