load("//bazel:rules.bzl", "gpuir_test")

gpuir_test(
    name = "shader_test",
    srcs = ["shader_test.cpp"],
    data = ["//tests/ir3/turnip"],
    deps = [
        "//object/ir3",
        "//tests/support",
    ],
)
