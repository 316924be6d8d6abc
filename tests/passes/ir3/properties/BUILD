load("//bazel:rules.bzl", "gpuir_test")

gpuir_test(
    name = "properties_test",
    srcs = ["properties_test.cpp"],
    deps = [
        "//passes/ir3",
        "//passes/ir3/check",
        "//passes/ir3/late",
        "//sim/ir3",
        "@fmt",
    ],
)
