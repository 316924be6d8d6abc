load("//bazel:rules.bzl", "gpuir_library")

gpuir_library(
    name = "ir3",
    srcs = glob(["*.cpp"]),
    hdrs = glob(["*.hpp"]),
    visibility = ["//:sim_and_clients"],
    deps = [
        "//object/ir3",
        "//sim",
        "@fmt",
    ],
)
