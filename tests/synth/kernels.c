/* Kernels like those of real captures that are easy to misjudge. */
#include "parts.h"

enum { EXECUTOR_STREAM = 1400 };

static int64_t blocks;
static bool hides_blocks, has_executor;

static void configure(struct settings *settings)
{
    require_range("cube-blocks", blocks, 0, settings->chip->cube_cores);
    settings->cube_blocks = (int)blocks;
    settings->hides_blocks = hides_blocks;
}

/* As PyPTO does: an op on the AI CPU directs a kernel of the same name on another stream. */
static void run_executor(struct device *device, int64_t step, enum phase phase)
{
    static struct stream stream;
    if (!has_executor || phase != FORWARD_BEGINS)
        return;
    if (step == 1)
        stream = stream_make(device, EXECUTOR_STREAM);
    struct op op = {.name = "PYPTO_add_kernel",
                    .type = "PyPTO",
                    .core = CORE_CPU,
                    .duration_ns = 600 * NS_PER_US,
                    .inputs = "FLOAT16:256,384",
                    .outputs = "FLOAT16:256,384"};
    stream_synchronize(device->streams);
    launch_op(&stream, &op);
    op.core = CORE_MIX_CUBE;
    launch_op(device->streams, &op);
    stream_synchronize(&stream);
}

static const struct flag flags[] = {
    {0, "cube-blocks", "N", "launch the cube kernels with N blocks", .integer = &blocks},
    {0, "hide-blocks", NULL, "at level 0, state no block counts, as older runtimes do",
     .on = &hides_blocks},
    {0, "executor", NULL, "add to each step an AI CPU op beside a kernel of the same name",
     .on = &has_executor},
    {0},
};

const struct part kernels_part = {.flags = flags, .configure = configure, .phase = run_executor};
