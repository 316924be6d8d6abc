filegroup(
    name = "turnip",
    srcs = glob(
        ["*"],
        exclude = ["BUILD"],
    ),
    visibility = ["//:clients"],
)
