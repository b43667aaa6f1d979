/* The files of ASCEND_PROFILER_OUTPUT, and the sinks that write them. */
#ifndef FRONT_TORCH_OUTPUTS_H
#define FRONT_TORCH_OUTPUTS_H

#include "cli/pipeline.h"
#include "front/torch/folder.h"

/* Matches the name of every such file, as an extended pattern of fnmatch(). */
#define TORCH_OUTPUT_PATTERN "*.@(csv|json|db)"

/* Adds the sinks for the folder's types and level. They write into `directory`. */
void torch_outputs_add(struct pipeline *pipeline, const struct torch_folder *folder,
                       const char *directory);

/* Returns the PyTorch profiler's name for a file that a sink wrote. */
const char *torch_output_name(const char *written);

#endif
