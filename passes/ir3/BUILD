load("//bazel:rules.bzl", "gpuir_library")

gpuir_library(
    name = "ir3",
    srcs = glob(["**/*.cpp"]),
    hdrs = glob(["**/*.hpp"]),
    visibility = ["//:passes_and_clients"],
    deps = [
        "//include/gpuir/ir3",
        "//object/ir3",
        "//passes/driver",
        "//passes/ir3/hazards",
        "//passes/ir3/late",
        "//passes/machine",
        "//passes/spirv",
        "//passes/ssa",
    ],
)
