load("//bazel:rules.bzl", "gpuir_binary")

gpuir_binary(
    name = "throughput",
    srcs = ["throughput.cpp"],
    deps = ["//include/gpuir/amd"],
)
