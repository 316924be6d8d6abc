load("//bazel:rules.bzl", "gpuir_test")

gpuir_test(
    name = "simulator_test",
    srcs = glob([
        "*.cpp",
        "*.hpp",
    ]) + ["data/functions.inc"],
    copts = ["-ffp-contract=off"],
    data = glob(["data/**"]),
    deps = [
        "//object",
        "//sim",
        "//sim/amd",
        "//tests/support",
        "@fmt",
    ],
)
