load("//bazel:rules.bzl", "gpuir_library")

gpuir_library(
    name = "sim",
    srcs = glob(["*.cpp"]),
    hdrs = glob(["*.hpp"]),
    visibility = ["//:sim_and_clients"],
    deps = ["@fmt"],
)
