load("//bazel:rules.bzl", "gpuir_library")

gpuir_library(
    name = "late",
    srcs = glob(["*.cpp"]),
    hdrs = glob(["*.hpp"]),
    visibility = ["//:passes_and_clients"],
    deps = ["//passes/ir3/hazards"],
)
