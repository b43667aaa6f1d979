/* The expressions of --where, held against every record of the stream in `records`. */
#include "../harness.h"
#include "base/memory.h"
#include "derive/slice/condition.h"
#include "stream/stage.h"

struct trial {
    struct condition *condition;
    const struct capture_context *context;
};

void target_start(void)
{
}

static void on_open(void *state, const struct capture_context *context)
{
    ((struct trial *)state)->context = context;
}

static void on_batch(void *state, struct batch *batch)
{
    const struct trial *const trial = state;
    static struct row_set row_set;
    row_set_set_all(&row_set, batch->count);
    condition_narrow(trial->condition, batch, trial->context, &row_set);
}

void target_run(const uint8_t *bytes, size_t size)
{
    char *const text = strndup((const char *)bytes, size);
    struct buffer problem = {0};
    struct trial trial = {.condition = condition_parse(text, &problem)};
    if (trial.condition) {
        const char *path = "records";
        if (!stage_run(&(struct stage){.state = &trial, .open = on_open, .batch = on_batch},
                       (struct words){&path, 1}))
            finding("%s", diag_failure());
        condition_unknown_field(trial.condition);
        condition_free(trial.condition);
    } else if (!problem.size) {
        finding("an expression is refused without a reason");
    }
    buffer_free(&problem);
    free(text);
}
