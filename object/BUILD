load("//bazel:rules.bzl", "gpuir_library")

gpuir_library(
    name = "object",
    srcs = glob(
        ["**/*.cpp"],
        allow_empty = True,
    ),
    hdrs = glob(["**/*.hpp"]),
    visibility = ["//:above_object"],
    deps = [
        "//include/gpuir/amd",
        "@boost//:containers",
        "@fmt",
        "@msgpack",
        "@yaml_cpp",
    ],
)
