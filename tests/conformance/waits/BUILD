load("//bazel:rules.bzl", "gpuir_binary")

gpuir_binary(
    name = "mutate",
    testonly = True,
    srcs = ["mutate.cpp"],
    deps = [
        "//object",
        "//passes/amd/check",
        "//tests/support",
        "@fmt",
    ],
)
