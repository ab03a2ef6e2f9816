#include "harness/protocol/jobs.h"

#include <stddef.h>

#define OTHER_TEXT(Other) .record = NULL
#define OTHER_TEXTS(Other) .record = NULL
#define OTHER_NUMBER(Other) .record = NULL
#define OTHER_FLAG(Other) .record = NULL
#define OTHER_CHOICE(Other) .choices = Other##_NAMES
#define OTHER_STATUS(Other) .choices = Other##_NAMES
#define OTHER_INLINE(Other) .record = (&Other##_spec)
#define OTHER_RECORD(Other) .record = (&Other##_spec)
#define OTHER_RECORDS(Other) .record = (&Other##_spec)

#define MEMBER_SPEC(Record, kind, member, Other, text)                                                                 \
    {.name = #member, .type = AS_##kind, .offset = offsetof(Record, member), .meaning = (text), OTHER_##kind(Other)},

#define RECORD_DEFINE(Name, FIELDS, text)                                                                              \
    const RecordSpec Name##_spec = {.name = #Name,                                                                     \
                                    .meaning = (text),                                                                 \
                                    .size = sizeof(Name),                                                              \
                                    .members = (const MemberSpec[]){FIELDS(MEMBER_SPEC, Name){0}}};

JOB_RECORDS(RECORD_DEFINE)

#define RECORD_ADDRESS(Name, FIELDS, text) &Name##_spec,

const RecordSpec *const job_records[] = {JOB_RECORDS(RECORD_ADDRESS) NULL};

const JobSpec job_specs[] = {
    [JOB_BUILD] = {.name = "build", .request = &BuildRequest_spec, .result = &BuildResult_spec, .runs_variants = true},
    [JOB_DATA] = {.name = "data", .request = &DataRequest_spec, .result = &DataResult_spec, .runs_variants = true},
    [JOB_BLOCK] = {.name = "block", .request = &BlockRequest_spec, .result = &BlockResult_spec, .runs_variants = true},
    [JOB_CLEAN] = {.name = "clean", .request = &CleanRequest_spec, .result = &CleanResult_spec},
};
