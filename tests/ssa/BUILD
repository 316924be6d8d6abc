load("//bazel:rules.bzl", "gpuir_test", "gpuir_test_library")

gpuir_test_library(
    name = "interpreter",
    srcs = ["interpreter.cpp"],
    hdrs = ["interpreter.hpp"],
    visibility = ["//:clients"],
    deps = ["//passes/ssa"],
)

gpuir_test(
    name = "ssa_test",
    srcs = glob(["*_test.cpp"]),
    data = glob(["data/**"]),
    deps = [
        ":interpreter",
        "//tests/support",
    ],
)
