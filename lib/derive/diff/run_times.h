/* The times of one run for prof-diff. They are read once, may spill, and are returned in order. */
#ifndef DERIVE_DIFF_RUN_TIMES_H
#define DERIVE_DIFF_RUN_TIMES_H

#include "base/spill/sorter.h"
#include "derive/common/warmup.h"
#include "model/field_ref.h"
#include "model/iteration.h"
#include "stream/stage.h"

enum { OP_KEYS_MAX = 8 };

struct op_call {
    int64_t duration_ns;
    bool is_in_step, is_communication;
    struct value keys[OP_KEYS_MAX]; /* only `key_count` of them are stored */
};

enum run_part { PART_COMPUTE, PART_EXPOSED_COMM, PART_IDLE, RUN_PARTS };
enum memory_measure { PEAK_ALLOCATED, PEAK_RESERVED, MEMORY_MEASURES };

/* Zero the struct, and set the first five members; of `warmup`, only its number of steps. */
struct run_times {
    const struct text *const *keys; /* the fields that make calls the same op */
    size_t key_count;
    bool has_key[OP_KEYS_MAX]; /* whether any op had it */
    struct warmup warmup;
    bool is_one_phase;        /* only the steps of `phase` count */
    const struct text *phase; /* null for the steps that have none */

    struct sorter calls; /* of struct op_call: an op's calls are together, in their order */
    struct sorter steps; /* of int64_t times; the key is the step's place on its device */
    struct spool parts;  /* of int64_t[RUN_PARTS], from the breakdowns */
    int64_t step_count;  /* over all devices */
    int64_t peak_bytes[MEMORY_MEASURES]; /* the highest of any device; 0 if not known */

    /* private */
    const struct capture_context *context;
    struct counted_steps counted;
    struct map devices; /* how many steps each has had */
};

/* The phases of prof-classify, and null for the steps that have none. */
enum { RUN_PHASES = 3 };
const struct text *run_phase(size_t index);

/* Returns a bit for each phase that has a step after the warm-up. */
unsigned run_phases_read(struct input *input, int64_t warmup_steps);

/* Fails if the run has nothing to compare. */
bool run_times_read(struct run_times *run, struct input *input);
void run_times_free(struct run_times *run);

/* Orders `calls` that have equal sorter keys. Returns 0 for calls of the same op. */
int op_call_compare(const void *a, const void *b, void *run);

#endif
