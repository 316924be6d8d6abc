load("//bazel:rules.bzl", "gpuir_test")

gpuir_test(
    name = "allocation_test",
    srcs = glob([
        "*.cpp",
        "*.hpp",
    ]),
    deps = ["//passes/machine"],
)
