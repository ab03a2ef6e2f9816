# How tools/fuzz compiles. All targets share their objects.
SANITIZE = -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all
OBJECTS = $(SOURCES:%.c=.cache/fuzz-objects/%.o)

$(PROGRAM): $(OBJECTS)
	clang $(SANITIZE) -o $@ $^ $(LDLIBS) -lm

# Warnings are for the ordinary build and tools/lint to judge.
.cache/fuzz-objects/%.o: %.c .bazelrc tools/fuzz.mk
	mkdir -p $(@D)
	clang $(PROJECT_FLAGS) -w -O1 -gline-tables-only $(SANITIZE) -MMD -MP -c -o $@ $<

-include $(OBJECTS:.o=.d)
