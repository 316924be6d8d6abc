load("//bazel:rules.bzl", "gpuir_test")

gpuir_test(
    name = "ir3_test",
    srcs = glob(["*.cpp"]),
    data = glob(["data/*"]) + [
        "//include/gpuir/core:files",
        "//include/gpuir/ir3:files",
        "//tests/ir3/turnip",
    ],
    deps = [
        "//object/ir3",
        "//tests/support",
        "//tests/support:must_not_compile",
    ],
)
