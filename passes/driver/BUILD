load("//bazel:rules.bzl", "gpuir_library")

gpuir_library(
    name = "driver",
    srcs = glob(["*.cpp"]),
    hdrs = glob(["*.hpp"]),
    visibility = ["//:passes_and_clients"],
    deps = [
        "//include/gpuir/ssa",
        "//passes/spirv",
        "//passes/ssa",
    ],
)
