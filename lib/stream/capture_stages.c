#include "stream/capture_stages.h"

#include "base/memory.h"

static const struct stage_field {
    const char *program;
    size_t offset;
    const char *outdated_by;
} stage_fields[] = {
    {"prof-hwts", offsetof(struct capture, hwts_done), NULL},
    {"prof-pmu", offsetof(struct capture, pmu_done), NULL},
    {"prof-iter", offsetof(struct capture, iter_done), "prof-hwts"},
    {"prof-classify", offsetof(struct capture, classify_done), "prof-iter"},
    {"prof-roofline", offsetof(struct capture, roofline_done), "prof-iter"},
    {"prof-overlap", offsetof(struct capture, overlap_done), "prof-iter"},
    {"prof-comm", offsetof(struct capture, comm_done), "prof-iter"},
    {"prof-slice", offsetof(struct capture, slice_done), NULL},
    {"prof-advise", offsetof(struct capture, advise_done), NULL},
};

static int64_t get(const struct capture *capture, const struct stage_field *field)
{
    return *(const int64_t *)((const char *)capture + field->offset);
}

static void set(struct capture *capture, const struct stage_field *field, int64_t state)
{
    *(int64_t *)((char *)capture + field->offset) = state;
}

void capture_mark_stage(struct capture *capture, const char *program)
{
    for (size_t i = 0; i < COUNT_OF(stage_fields); i++) {
        const struct stage_field *const field = &stage_fields[i];
        if (strcmp(field->program, program) == 0)
            set(capture, field, true);
        else if (field->outdated_by && strcmp(field->outdated_by, program) == 0 &&
                 get(capture, field) != ABSENT)
            set(capture, field, false);
    }
}

int64_t capture_stage_state(const struct capture *capture, const char *program)
{
    for (size_t i = 0; i < COUNT_OF(stage_fields); i++) {
        if (strcmp(stage_fields[i].program, program) == 0)
            return get(capture, &stage_fields[i]);
    }
    return ABSENT;
}

void capture_fill_stages(struct capture *capture, const struct capture *other)
{
    for (size_t i = 0; i < COUNT_OF(stage_fields); i++) {
        if (get(capture, &stage_fields[i]) == ABSENT)
            set(capture, &stage_fields[i], get(other, &stage_fields[i]));
    }
}
