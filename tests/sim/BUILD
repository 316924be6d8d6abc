load("//bazel:rules.bzl", "gpuir_test")

gpuir_test(
    name = "graphics_test",
    srcs = glob(["*.cpp"]),
    deps = ["//sim"],
)
