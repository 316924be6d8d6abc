load("//bazel:rules.bzl", "gpuir_library")

# What the wait and hazard analyses share.
gpuir_library(
    name = "flow",
    srcs = glob(["*.cpp"]),
    hdrs = glob(["*.hpp"]),
    visibility = [
        "//passes/amd:__subpackages__",
        "//tests/passes/amd:__subpackages__",
    ],
    deps = ["//include/gpuir/amd"],
)
