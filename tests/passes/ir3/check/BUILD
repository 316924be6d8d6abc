load("//bazel:rules.bzl", "gpuir_test")

gpuir_test(
    name = "check_test",
    srcs = glob(["*.cpp"]),
    data = glob(["data/**"]) + ["//tests/ir3/turnip"],
    deps = [
        "//passes/ir3/check",
        "//tests/sim/ir3:programs",
        "@fmt",
    ],
)
