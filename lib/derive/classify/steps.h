/*
 * Collects the records of one device into steps, and answers for each record with its layer and
 * phase. Answers come in the order in which the records were added, but only after their step has
 * closed. A zeroed struct is empty and ready.
 */
#ifndef DERIVE_CLASSIFY_STEPS_H
#define DERIVE_CLASSIFY_STEPS_H

#include "base/spill/spool.h"
#include "derive/classify/layers.h"
#include "derive/classify/phases.h"

/* A task, communication op or iteration. */
struct step_member {
    const struct record *record;
    int64_t start_ns, iteration;
    bool is_compute; /* it is an op with a base type, and does not communicate */
    enum op_category category;
    int32_t module_layer;
    enum phase annotated; /* the phase of the range that launched it */
};

/* All private. */
struct step_queue {
    bool is_open, is_partial, has_modules;
    int64_t end_ns;
    struct buffer ops; /* of struct step_op, for the open step */
    struct queued_step {
        int64_t iteration;
        size_t members;
        struct phase_signs signs;
    } open;

    struct spool closed; /* of struct queued_step */
    struct spool layers; /* of int32_t, one for each compute op of those steps */
    int32_t next_layer;  /* one more than the layer of the latest answer */
    struct phase_classes classes;
    int64_t previous_iteration;
    enum phase previous_phase;
};

void step_queue_add(struct step_queue *queue, const struct step_member *member);

/* Declares that no member starts before this time any more. INT64_MAX closes the last step. */
void step_queue_advance(struct step_queue *queue, int64_t time_ns);

/*
 * Answers for the oldest member, or returns false if it has to wait. A member that does not compute
 * gets the layer of the op before it.
 */
bool step_queue_answer(struct step_queue *queue, int64_t iteration, bool is_compute, int32_t *layer,
                       enum phase *phase);

void step_queue_free(struct step_queue *queue);

#endif
