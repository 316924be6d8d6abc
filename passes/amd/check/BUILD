load("//bazel:rules.bzl", "gpuir_library")

gpuir_library(
    name = "check",
    srcs = glob(["*.cpp"]),
    hdrs = glob(["*.hpp"]),
    visibility = ["//:passes_and_clients"],
    deps = [
        "//include/gpuir/amd",
        "//object",
        "//passes/amd/flow",
        "//passes/amd/hazards",
        "//passes/amd/waits",
        "@fmt",
    ],
)
