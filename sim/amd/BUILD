load("//bazel:rules.bzl", "gpuir_library")

gpuir_library(
    name = "amd",
    srcs = glob(
        ["**/*.cpp"],
        allow_empty = True,
    ),
    hdrs = glob(["**/*.hpp"]),
    visibility = ["//:sim_and_clients"],
    deps = [
        "//include/gpuir/amd",
        "//sim",
        "@fmt",
    ],
)
