load("//bazel:rules.bzl", "gpuir_test")

exports_files([
    "collatz.comp",
    "header_only.cpp",
])

gpuir_test(
    name = "header_only",
    srcs = ["header_only.cpp"],
    catch2 = False,
    deps = ["//include/gpuir/amd"],
)

gpuir_test(
    name = "driver",
    srcs = ["driver.cpp"],
    catch2 = False,
    deps = [
        "//include/gpuir/ssa",
        "//passes/amd",
        "//sim/amd",
    ],
)

gpuir_test(
    name = "build_and_run",
    srcs = ["build_and_run.cpp"],
    catch2 = False,
    deps = [
        "//include/gpuir/ssa",
        "//passes/amd",
        "//sim/amd",
    ],
)
