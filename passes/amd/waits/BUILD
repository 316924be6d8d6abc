load("//bazel:rules.bzl", "gpuir_library")

gpuir_library(
    name = "waits",
    srcs = glob(["*.cpp"]),
    hdrs = glob(["*.hpp"]),
    visibility = ["//:passes_and_clients"],
    deps = [
        "//include/gpuir/amd",
        "//passes/amd/flow",
    ],
)
