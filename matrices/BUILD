genrule(
    name = "library",
    srcs = glob(["library/*.yaml"]),
    outs = ["library.txt"],
    cmd = "cat $(SRCS) > $@",
    visibility = ["//harness/matrix:__pkg__"],
)

genrule(
    name = "search",
    srcs = glob(["search/*.yaml"]),
    outs = ["search.txt"],
    cmd = "cat $(SRCS) > $@",
    visibility = ["//harness/search:__pkg__"],
)
