/* PyTorch's side of a raw capture whose FRAMEWORK folder was deleted after its export. */
#ifndef DECODE_LAYOUT_TORCH_TORCH_EXPORT_H
#define DECODE_LAYOUT_TORCH_TORCH_EXPORT_H

#include "decode/decoder.h"

/*
 * Adds ops, steps, the task queue, Python calls, GC pauses and memory from the folder's
 * ASCEND_PROFILER_OUTPUT. The capture must have its origin and its devices. Returns the file that
 * the ops came from, or null if no export has any.
 */
const struct node *torch_export_add(struct decoder *decoder, struct node *folder);

/* The same for the GC pauses alone. */
const struct node *torch_export_add_pauses(struct decoder *decoder, struct node *folder);

#endif
