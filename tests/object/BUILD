load("//bazel:rules.bzl", "gpuir_test", "gpuir_test_library")

gpuir_test_library(
    name = "reference",
    srcs = ["reference.cpp"],
    hdrs = ["reference.hpp"],
    visibility = ["//tests:__subpackages__"],
    deps = [
        "//object",
        "//tests/support",
        "@fmt",
    ],
)

gpuir_test(
    name = "object_test",
    srcs = [
        "assembler_test.cpp",
        "code_object_test.cpp",
    ],
    data = glob(["data/**"]),
    deps = [
        ":reference",
        "//object",
        "//tests/support",
        "@fmt",
    ],
)
