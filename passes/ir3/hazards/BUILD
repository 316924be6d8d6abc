load("//bazel:rules.bzl", "gpuir_library")

gpuir_library(
    name = "hazards",
    srcs = glob(["*.cpp"]),
    hdrs = glob(["*.hpp"]),
    visibility = ["//:passes_and_clients"],
    deps = ["//include/gpuir/ir3"],
)
