/* Says what each op is in terms of the model. See prof-classify(1). */
#ifndef DERIVE_CLASSIFY_CLASSIFY_H
#define DERIVE_CLASSIFY_CLASSIFY_H

#include "stream/stage.h"

/* The caller must free() the stage's state. */
struct stage classify_stage(struct writer *writer);

#endif
