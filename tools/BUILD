load("//bazel:rules.bzl", "gpuir_binary", "gpuir_library")

gpuir_library(
    name = "options",
    srcs = ["options.cpp"],
    hdrs = ["options.hpp"],
    # Optimising CLI11 takes longer than building the rest of the tool, and saves a millisecond.
    copts = [
        "-O0",
        "-U_FORTIFY_SOURCE",
    ],
    deps = [
        "//include/gpuir:version",
        "@cli11",
        "@fmt",
    ],
)

gpuir_library(
    name = "commands",
    srcs = glob(
        ["**/*.cpp"],
        exclude = [
            "main.cpp",
            "options.cpp",
        ],
    ),
    hdrs = glob(["**/*.hpp"]),
    linkopts = ["-pthread"],
    deps = [
        "//object",
        "//object/ir3",
        "//passes/amd",
        "//passes/amd/check",
        "//passes/ir3",
        "//passes/ir3/check",
        "//sim/amd",
        "//sim/ir3",
        "@fmt",
        "@png",
        "@yaml_cpp",
    ],
)

gpuir_binary(
    name = "gpuir",
    srcs = ["main.cpp"],
    visibility = ["//visibility:public"],
    # In this order the linker takes the optimised copy of a template that both instantiate.
    deps = [
        ":commands",
        ":options",
    ],
)
