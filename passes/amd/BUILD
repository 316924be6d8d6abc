load("//bazel:rules.bzl", "gpuir_library")

gpuir_library(
    name = "amd",
    srcs = glob(["**/*.cpp"]),
    hdrs = glob(["**/*.hpp"]),
    visibility = ["//:passes_and_clients"],
    deps = [
        "//include/gpuir/amd",
        "//include/gpuir/ssa",
        "//object",
        "//passes/amd/hazards",
        "//passes/amd/waits",
        "//passes/driver",
        "//passes/machine",
        "//passes/spirv",
        "//passes/ssa",
    ],
)
