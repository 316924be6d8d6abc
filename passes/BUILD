load("//bazel:rules.bzl", "gpuir_library")

gpuir_library(
    name = "passes",
    srcs = glob(["*.cpp"]),
    hdrs = glob(["*.hpp"]),
    visibility = ["//:passes_and_clients"],
    deps = [
        "//include/gpuir/amd",
        "//include/gpuir/ssa",
        "//object",
        "//passes/amd",
        "//passes/driver",
        "//passes/spirv",
        "//passes/ssa",
    ],
)
