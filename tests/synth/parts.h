/*
 * Parts: everything beyond the bare training run. A part is one file with its own flags and
 * state, and one line in parts.def. All members are optional, and every hook is called for
 * every capture, so a part looks at its flags first.
 *
 * An extra adds to the training run through the hooks. A scenario replaces it through write(),
 * where it may open any number of captures, or write another format with basics.h alone.
 */
#ifndef SYNTH_PARTS_H
#define SYNTH_PARTS_H

#include "cli/program.h"
#include "task.h"

enum phase { STEP_BEGINS, FORWARD_BEGINS, BACKWARD_LAYER_ENDS, BACKWARD_ENDS, STEP_ENDS };

struct part {
    const struct flag *flags; /* ends with a zeroed one */

    /* Checks its flags, with usage_error(), and may adjust the settings. */
    void (*configure)(struct settings *settings);

    /* True if it has written the output, in place of the one training run. */
    bool (*write)(const struct settings *settings);

    /* May change the folder that a capture is about to be opened in. */
    void (*place)(struct settings *settings);

    void (*open)(struct capture *capture);
    void (*close)(struct capture *capture); /* before the metadata is written */

    /* The host has launched the training step, counted from 1, up to this phase. */
    void (*phase)(struct device *device, int64_t step, enum phase phase);

    /* May change the copy of an op that the training run is about to launch. */
    void (*before_op)(struct stream *stream, struct op *op);

    /* The device side of a task has been planned. */
    void (*after_task)(const struct task *task);
};

#define PART(name) extern const struct part name##_part;
#include "parts.def"
#undef PART

extern const struct part *const parts[]; /* ends with null */

#define CALL_PARTS(hook, ...)                                                                      \
    do {                                                                                           \
        for (const struct part *const *each = parts; *each; each++) {                              \
            if ((*each)->hook)                                                                     \
                (*each)->hook(__VA_ARGS__);                                                        \
        }                                                                                          \
    } while (0)

/* The training run, or one step of it, on all devices. It ends with their streams idle. */
void train(struct capture *capture);
void train_step(struct capture *capture, int64_t step);

/* Exits with a usage error unless low <= value <= high. */
void require_range(const char *flag, int64_t value, int64_t low, int64_t high);

#endif
