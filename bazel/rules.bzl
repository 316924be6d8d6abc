"""The C++ rules with gpuir's flags. The flags are private: code that depends on gpuir does not inherit them."""

load("@rules_cc//cc:defs.bzl", "cc_binary", "cc_library", "cc_test")
load(":units.bzl", "in_units")

# A new compiler's warnings must not break the build of a workspace that depends on gpuir.
_STRICT = [] if Label("//:BUILD").workspace_name else ["-Werror"]

# g++ 12 takes the payload of an empty std::optional for an uninitialised read, and the sources in a unit for headers.
_COPTS = ["-std=c++20", "-Wall", "-Wextra"] + _STRICT + select({
    Label("//bazel:gcc"): ["-Wno-maybe-uninitialized", "-Wno-subobject-linkage"],
    "//conditions:default": [],
})

# g++ 12.2 at -O2 can lose the stores to an argument that a callee only copies by value into another call.
_OPTIMISED_COPTS = _COPTS + ["-fomit-frame-pointer"] + select({
    Label("//bazel:gcc"): ["-fno-ipa-modref"],
    "//conditions:default": [],
})

# Compiling a test takes far longer than running it.
_TEST_COPTS = _COPTS + ["-O0", "-U_FORTIFY_SOURCE"]

# A library is built for what depends on it. As a target of `//...` it would be compiled a second time, with -fPIC.
_ONLY_AS_DEPENDENCY = ["manual"]

def _with_units(name, srcs = [], deps = [], testonly = False, **kwargs):
    return dict(kwargs, name = name, testonly = testonly, **in_units(name, srcs, deps, testonly))

def gpuir_library(name, copts = [], **kwargs):
    """A library of the product. Its `hdrs` are included as "gpuir/core/...", "gpuir/passes/..." and so on."""
    package = native.package_name()
    cc_library(
        copts = _OPTIMISED_COPTS + copts,
        include_prefix = package.removeprefix("include/") if package.startswith("include/") else "gpuir/" + package,
        strip_include_prefix = "/" + package,
        tags = _ONLY_AS_DEPENDENCY,
        **_with_units(name, **kwargs)
    )

def gpuir_binary(name, copts = [], **kwargs):
    """An optimised program."""
    cc_binary(copts = _OPTIMISED_COPTS + copts, **_with_units(name, **kwargs))

def gpuir_test_library(name, copts = [], **kwargs):
    """Code shared by tests. Its `hdrs` are included by their path in the repository."""
    cc_library(copts = _TEST_COPTS + copts, tags = _ONLY_AS_DEPENDENCY, **_with_units(name, testonly = True, **kwargs))

def gpuir_test(name, deps = [], copts = [], catch2 = True, **kwargs):
    """A Catch2 test or, with `catch2 = False`, a program with its own main() that passes by returning 0."""
    libraries = deps + (["@catch2"] if catch2 else [])
    cc_test(copts = _TEST_COPTS + copts, **_with_units(name, deps = libraries, testonly = True, **kwargs))

def gpuir_python_test(name, module, args = [], data = [], **kwargs):
    """Runs `python -m MODULE`. `data` lists its sources, and each program that it gets from harness.build()."""

    # buildifier: disable=native-sh-test
    native.sh_test(
        name = name,
        srcs = [Label("//tests/support:python_test.sh")],
        args = [module] + args,
        data = data + [Label("//tests/support:python")],
        **kwargs
    )
