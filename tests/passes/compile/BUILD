load("//bazel:rules.bzl", "gpuir_test")

gpuir_test(
    name = "compile_test",
    srcs = glob([
        "*.cpp",
        "*.hpp",
    ]),
    data = glob(["data/*"]),
    deps = [
        "//include/gpuir/ssa",
        "//passes",
        "//sim/amd",
        "//tests/ssa:interpreter",
        "//tests/support",
    ],
)
