load("//bazel:rules.bzl", "gpuir_test")

gpuir_test(
    name = "machine_ir_test",
    srcs = ["machine_ir_test.cpp"],
    data = glob(["data/**"]),
    deps = [
        "//object",
        "//tests/support",
    ],
)
