load("//bazel:rules.bzl", "gpuir_binary")

# `./dev conformance assembler` runs it.
gpuir_binary(
    name = "compare",
    testonly = True,
    srcs = ["compare.cpp"],
    deps = [
        "//object",
        "//tests/object:reference",
        "//tests/support",
        "@fmt",
    ],
)
