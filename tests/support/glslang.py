"""Compiles GLSL with glslang's library. Its program spends a quarter of a second on built-ins for every shader."""

import ctypes
import threading
from collections.abc import Mapping
from contextlib import ExitStack
from functools import cache

from tests.support.harness import ENVIRONMENT, CheckError

_GLSL = _VULKAN = _SPIRV = _NO_PROFILE = 1
_STAGES = {"vert": 0, "frag": 4, "comp": 5}
_RELAXED_WITH_AUTOMATIC_MAPPING = 0b111
_SPIRV_AND_VULKAN_RULES = 1 << 3 | 1 << 4
_SPIRV_MINOR_OF_VULKAN_MINOR = (0, 3, 5, 6)
_lock = threading.Lock()


class _Input(ctypes.Structure):
    _fields_ = (
        ("language_stage_client", ctypes.c_int * 3),
        ("client_version", ctypes.c_int),
        ("target_language", ctypes.c_int),
        ("target_version", ctypes.c_int),
        ("code", ctypes.c_char_p),
        ("default_version", ctypes.c_int),
        ("default_profile", ctypes.c_int),
        ("force_default_and_forward_compatible", ctypes.c_int * 2),
        ("messages", ctypes.c_int),
        ("resource", ctypes.c_void_p),
        ("include_callbacks", ctypes.c_void_p * 4),
    )


@cache
def _library() -> tuple[ctypes.CDLL, int]:
    """The library, and its default limits."""
    library = ctypes.CDLL(str(ENVIRONMENT / "lib/libglslang.so"), ctypes.RTLD_GLOBAL)
    for name in ("shader_create", "program_create", "program_SPIRV_get_ptr"):
        getattr(library, f"glslang_{name}").restype = ctypes.c_void_p
    library.glslang_shader_get_info_log.restype = library.glslang_program_get_info_log.restype = ctypes.c_char_p
    library.glslang_initialize_process()
    limits = ctypes.CDLL(str(ENVIRONMENT / "lib/libglslang-default-resource-limits.so")).glslang_default_resource
    limits.restype = ctypes.c_void_p
    return library, limits()


def _parse(source: str, stage: str, vulkan_minor: int, options: int, cleanup: ExitStack) -> ctypes.c_void_p:
    library, limits = _library()
    settings = _Input(
        language_stage_client=(_GLSL, _STAGES[stage], _VULKAN),
        client_version=1 << 22 | vulkan_minor << 12,
        target_language=_SPIRV,
        target_version=1 << 16 | _SPIRV_MINOR_OF_VULKAN_MINOR[vulkan_minor] << 8,
        code=source.encode(),
        default_version=450,
        default_profile=_NO_PROFILE,
        messages=_SPIRV_AND_VULKAN_RULES,
        resource=limits,
    )
    shader = ctypes.c_void_p(library.glslang_shader_create(ctypes.byref(settings)))
    cleanup.callback(library.glslang_shader_delete, shader)
    library.glslang_shader_set_options(shader, options)
    for step in (library.glslang_shader_preprocess, library.glslang_shader_parse):
        if not step(shader, ctypes.byref(settings)):
            raise CheckError(f"glslang: {library.glslang_shader_get_info_log(shader).decode().strip()}")
    return shader


def link(sources: Mapping[str, str], vulkan_minor: int = 2, relaxed: bool = False) -> dict[str, bytes]:
    """Shaders by stage (vert, frag or comp), in the newest SPIR-V that Vulkan 1.`vulkan_minor` takes.

    `relaxed` takes OpenGL's GLSL: it gathers loose uniforms in a block, and assigns bindings and locations.
    """
    with _lock, ExitStack() as cleanup:
        library, _ = _library()
        options = _RELAXED_WITH_AUTOMATIC_MAPPING if relaxed else 0
        shaders = [_parse(source, stage, vulkan_minor, options, cleanup) for stage, source in sources.items()]
        program = ctypes.c_void_p(library.glslang_program_create())
        cleanup.callback(library.glslang_program_delete, program)
        for shader in shaders:
            library.glslang_program_add_shader(program, shader)
        if not library.glslang_program_link(program, _SPIRV_AND_VULKAN_RULES) or (
            relaxed and not library.glslang_program_map_io(program)
        ):
            raise CheckError(f"glslang: {library.glslang_program_get_info_log(program).decode().strip()}")
        modules = {}
        for stage in sources:
            library.glslang_program_SPIRV_generate(program, _STAGES[stage])
            words = library.glslang_program_SPIRV_get_size(program)
            modules[stage] = ctypes.string_at(library.glslang_program_SPIRV_get_ptr(program), 4 * words)
        return modules


def to_spirv(source: str, vulkan_minor: int = 2) -> bytes:
    """A compute shader."""
    return link({"comp": source}, vulkan_minor)["comp"]
