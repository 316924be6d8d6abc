load("//bazel:rules.bzl", "gpuir_binary")

gpuir_binary(
    name = "runner",
    testonly = True,
    srcs = ["runner.cpp"],
    deps = [
        "//object",
        "//sim/amd",
        "//tests/support",
        "@fmt",
    ],
)
