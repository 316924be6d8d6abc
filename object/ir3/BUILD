load("//bazel:rules.bzl", "gpuir_library")

gpuir_library(
    name = "ir3",
    srcs = glob(["*.cpp"]),
    hdrs = glob(["*.hpp"]),
    visibility = ["//:above_object"],
    deps = [
        "//include/gpuir/ir3",
        "@fmt",
    ],
)
