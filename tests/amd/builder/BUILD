load("//bazel:rules.bzl", "gpuir_test")

gpuir_test(
    name = "builder_test",
    srcs = [
        "assembler_test.cpp",
        "builder_test.cpp",
    ],
    deps = [
        "//object",
        "//tests/support",
    ],
)

# It runs both compilers on the headers, as a user without Bazel does.
gpuir_test(
    name = "compile_test",
    srcs = ["compile_test.cpp"],
    data = [
        "data/must_not_compile.txt",
        "//examples:header_only.cpp",
        "//include/gpuir/amd:files",
        "//include/gpuir/core:files",
    ],
    deps = [
        "//tests/support",
        "//tests/support:must_not_compile",
    ],
)
