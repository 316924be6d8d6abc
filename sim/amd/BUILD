load("//bazel:rules.bzl", "gpuir_library")

gpuir_library(
    name = "amd",
    srcs = glob(["**/*.cpp"]),
    hdrs = glob(["**/*.hpp"]),
    # Where the GPU rounds a product before adding, so must the host.
    copts = ["-ffp-contract=off"],
    visibility = ["//:sim_and_clients"],
    deps = [
        "//include/gpuir/amd",
        "//object",
        "//sim",
        "@fmt",
    ],
)
