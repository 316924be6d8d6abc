"""The libraries that gpuir uses, each a repository made from a conda environment.

That is the one that GPUIR_ENV names, as under ./dev, or else one of just these libraries, installed on first use.
A repository that the workspace has already defined is left alone, which is how a user supplies their own.
"""

_BUILD_HEADER = """\
load("@rules_cc//cc:defs.bzl", "cc_library")

package(default_visibility = ["//visibility:public"])
"""

_BUILD_TARGET = """
cc_library(
    name = {name},
    srcs = {libraries},
    hdrs = glob({headers}),
    defines = {defines},
    includes = ["include"],
    linkopts = {linkopts},
)
"""

# The packages of environment.yml that gpuir_dependencies() draws on.
_CONDA_PACKAGES = ["cli11", "fmt", "libboost-headers", "libpng", "msgpack-cxx", "spirv-headers", "yaml-cpp-static", "zlib"]

_NO_INSTALLER = """\
gpuir needs {packages} from conda-forge, and found no micromamba, mamba or conda on PATH. Do one of these:
- Put one on PATH. micromamba is one file, and needs no root.
- Pass --repo_env=GPUIR_ENV=FOLDER, where FOLDER has those libraries in include/ and lib/.
- Define your own repositories before gpuir_dependencies(); gpuir's docs/installing.md lists them."""

def _install(ctx):
    rows = [line.strip(" -\r") for line in ctx.read(Label("//:environment.yml")).split("\n")]
    packages = [row for row in rows if row.partition("=")[0] in _CONDA_PACKAGES]
    installer = ctx.which("micromamba") or ctx.which("mamba") or ctx.which("conda")
    if not installer:
        fail(_NO_INSTALLER.format(packages = ", ".join(packages)))
    prefix = str(ctx.path("environment"))
    ctx.report_progress("Installing " + ", ".join(packages))
    create = [installer, "create", "--yes", "--quiet", "--override-channels", "--channel=conda-forge", "--prefix", prefix]
    result = ctx.execute(create + packages, timeout = 3600)
    if result.return_code:
        fail("%s could not install gpuir's dependencies:\n%s" % (installer, result.stderr or result.stdout))
    return prefix

def _environment_impl(ctx):
    prefix = ctx.getenv("GPUIR_ENV") or _install(ctx)
    ctx.file("BUILD", "")
    ctx.file("prefix", prefix)
    ctx.file("prefix.bzl", "PREFIX = %r\n" % prefix)

_environment = repository_rule(implementation = _environment_impl)

def _link(ctx, target, name):
    if not ctx.path(target).exists:
        fail("gpuir needs %s, which does not exist; check GPUIR_ENV, or unset it" % target)
    ctx.symlink(target, name)

def _package_impl(ctx):
    prefix = ctx.read(Label("@gpuir_environment//:prefix"))
    for path in {path: None for paths in ctx.attr.targets.values() for path in paths}:
        _link(ctx, prefix + "/include/" + path, "include/" + path)
    for library in ctx.attr.libraries:
        _link(ctx, prefix + "/lib/" + library, library)
    for source, text in ctx.attr.sources.items():
        ctx.file(source, text)
    shared = [library for library in ctx.attr.libraries if not library.endswith(".a")]
    ctx.file("BUILD", _BUILD_HEADER + "".join([
        _BUILD_TARGET.format(
            name = repr(name),
            libraries = ctx.attr.libraries + ctx.attr.sources.keys(),
            headers = ["include/" + path + ("" if "." in path else "/**") for path in paths],
            defines = ctx.attr.defines,
            # The shared libraries need the environment's C++ runtime, which is newer than the system's.
            linkopts = ["-Wl,-rpath," + prefix + "/lib", "-Wl,--allow-shlib-undefined"] if shared else [],
        )
        for name, paths in ctx.attr.targets.items()
    ]))

_package = repository_rule(
    implementation = _package_impl,
    attrs = {
        "defines": attr.string_list(),
        "libraries": attr.string_list(doc = "Files under lib/, in link order."),
        "sources": attr.string_dict(doc = "The name and text of each source to compile."),
        "targets": attr.string_list_dict(doc = "For each target, its files and folders under include/."),
    },
)

def _library(name, headers = None, **kwargs):
    if not native.existing_rule(name):
        kwargs.setdefault("targets", {name: headers})
        _package(name = name, **kwargs)

# Container, Unordered and DynamicBitset, with the parts of Boost that they include.
_BOOST_CONTAINERS = """
    assert assert.hpp config config.hpp container container_hash core cstdint.hpp current_function.hpp describe
    dynamic_bitset dynamic_bitset.hpp dynamic_bitset_fwd.hpp exception functional intrusive limits.hpp move mp11
    mp11.hpp predef predef.h static_assert.hpp throw_exception.hpp type_traits unordered version.hpp
"""

_FMT_SOURCE = """\
#include <fmt/format-inl.h>

#include <locale>

template auto fmt::locale_ref::get<std::locale>() const -> std::locale;
template auto fmt::detail::dragonbox::to_decimal(float) noexcept -> decimal_fp<float>;
template auto fmt::detail::dragonbox::to_decimal(double) noexcept -> decimal_fp<double>;
template auto fmt::detail::thousands_sep_impl(locale_ref) -> thousands_sep_result<char>;
template auto fmt::detail::decimal_point_impl(locale_ref) -> char;
"""

def gpuir_dependencies():
    """Defines the repositories that gpuir's libraries and its tool need."""
    if not native.existing_rule("gpuir_environment"):
        _environment(name = "gpuir_environment")
    _library("boost", targets = {
        "containers": ["boost/" + path for path in _BOOST_CONTAINERS.replace("\n", " ").split(" ") if path],
        "hana": ["boost/hana", "boost/hana.hpp"],
        "mp11": ["boost/mp11", "boost/mp11.hpp"],
    })
    _library("cli11", ["CLI"])

    # Everything is linked statically, so that the tool runs without the environment, which has no such build of fmt.
    _library("fmt", ["fmt"], sources = {"format.cpp": _FMT_SOURCE})
    _library("msgpack", ["msgpack", "msgpack.hpp"], defines = ["MSGPACK_NO_BOOST"])
    _library("png", ["png.h", "pngconf.h", "pnglibconf.h"], libraries = ["libpng16.a", "libz.a"])
    _library("spirv_headers", ["spirv"])
    _library("yaml_cpp", ["yaml-cpp"], libraries = ["libyaml-cpp.a"])

def gpuir_test_dependencies():
    """Defines the repositories that only gpuir's tests and benchmarks need."""
    _library("catch2", ["catch2"], libraries = ["libCatch2Main.a", "libCatch2.a"])
    _library("vulkan", ["vk_video", "vulkan"], libraries = ["libvulkan.so.1"])
