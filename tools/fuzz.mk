# How tools/fuzz compiles. All targets share their objects.
SANITIZE = -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all
OBJECTS = $(SOURCES:%.c=.cache/fuzz-objects$(LEVEL)/%.o)

# The last link may have been of another level's objects.
.PHONY: $(PROGRAM)
$(PROGRAM): $(OBJECTS)
	clang $(SANITIZE) -o $@ $^ $(LDLIBS) -lm

# Warnings are for the ordinary build and tools/lint to judge.
.cache/fuzz-objects$(LEVEL)/%.o: %.c .bazelrc tools/fuzz.mk
	mkdir -p $(@D)
	clang $(PROJECT_FLAGS) -w $(LEVEL) -gline-tables-only $(SANITIZE) -MMD -MP -c -o $@ $<

-include $(OBJECTS:.o=.d)
