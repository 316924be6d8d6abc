load("//bazel:rules.bzl", "gpuir_python_test", "gpuir_test")

gpuir_test(
    name = "compile_test",
    srcs = glob([
        "*.cpp",
        "*.hpp",
    ]),
    linkopts = ["-pthread"],
    deps = [
        "//include/gpuir/ssa",
        "//passes/amd",
        "//passes/ir3",
        "//passes/ir3/check",
        "//sim/amd",
        "//sim/ir3",
        "//tests/ssa:interpreter",
        "//tests/support",
    ],
)

gpuir_python_test(
    name = "text_test",
    data = glob([
        "*.py",
        "data/**",
    ]) + ["//tools:gpuir"],
    module = "tests.passes.compile.text_cases",
)

gpuir_python_test(
    name = "rewrites_test",
    data = glob([
        "*.py",
        "data/optimize/*",
    ]) + ["//tools:gpuir"],
    module = "tests.passes.compile.rewrites_agree",
)
