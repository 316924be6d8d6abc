load("//bazel:rules.bzl", "gpuir_library")

gpuir_library(
    name = "check",
    srcs = glob(["*.cpp"]),
    hdrs = glob(["*.hpp"]),
    visibility = ["//:passes_and_clients"],
    deps = [
        "//object/ir3",
        "//passes/ir3/hazards",
        "@fmt",
    ],
)
