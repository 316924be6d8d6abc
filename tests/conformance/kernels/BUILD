
filegroup(
    name = "python",
    srcs = glob(["*.py"]),
    visibility = ["//:clients"],
)
