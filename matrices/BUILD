genrule(
    name = "library",
    srcs = glob(["library/*.yaml"]),
    outs = ["library.txt"],
    cmd = "cat $(SRCS) > $@",
    visibility = ["//harness/matrix:__pkg__"],
)
