load("//bazel:rules.bzl", "gpuir_test", "gpuir_test_library")

gpuir_test_library(
    name = "programs",
    srcs = ["programs.cpp"],
    hdrs = ["programs.hpp"],
    visibility = ["//:clients"],
    deps = [
        "//object/ir3",
        "//sim/ir3",
        "//tests/support",
    ],
)

gpuir_test(
    name = "simulator_test",
    srcs = glob(["*_test.cpp"]),
    copts = ["-ffp-contract=off"],
    data = glob(["data/**"]) + ["//tests/ir3/turnip"],
    deps = [
        ":programs",
        "//passes/ir3/check",
    ],
)
