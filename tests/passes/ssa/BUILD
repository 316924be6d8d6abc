load("//bazel:rules.bzl", "gpuir_test")

gpuir_test(
    name = "passes_test",
    srcs = glob([
        "*.cpp",
        "*.hpp",
    ]),
    data = glob(["data/**"]),
    deps = [
        "//passes/ssa",
        "//tests/ssa:interpreter",
        "//tests/support",
    ],
)
