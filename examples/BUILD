load("//bazel:rules.bzl", "gpuir_test")

exports_files([
    "collatz.comp",
    "header_only.cpp",
])

gpuir_test(
    name = "header_only",
    srcs = ["header_only.cpp"],
    catch2 = False,
    deps = ["//:headers"],
)

[gpuir_test(
    name = name,
    srcs = [name + ".cpp"],
    catch2 = False,
    deps = [
        "//:passes",
        "//:sim",
    ],
) for name in [
    "driver",
    "expression",
    "matrix",
    "own_pass",
    "patch",
]]
