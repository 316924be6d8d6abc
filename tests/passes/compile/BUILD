load("//bazel:rules.bzl", "gpuir_test")

gpuir_test(
    name = "compile_test",
    srcs = glob([
        "*.cpp",
        "*.hpp",
    ]),
    data = glob(["data/*"]),
    deps = [
        "//passes",
        "//sim/amd",
        "//tests/support",
    ],
)
