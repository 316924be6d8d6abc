load("//bazel:rules.bzl", "gpuir_test")

gpuir_test(
    name = "tables_test",
    srcs = glob([
        "*.cpp",
        "*.hpp",
    ]),
    data = glob(["data/**"]),
    deps = [
        "//object",
        "//tests/support",
        "@fmt",
    ],
)
