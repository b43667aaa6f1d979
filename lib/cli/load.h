/*
 * Lets a filter or sink take a folder, an archive or an export where it expects a stream.
 * It runs prof-load on such operands, as tar runs gzip, and so links no decoder:
 *
 *     prof-x FLAGS A B   becomes   prof-load A B | prof-x FLAGS -
 */
#ifndef CLI_LOAD_H
#define CLI_LOAD_H

#include "cli/program.h"

enum load_use {
    LOAD_ALL,
    LOAD_FOR_TASKS,  /* only tasks and steps from marks */
    LOAD_FOR_EXPORT, /* for outputs with the vendor's names: as in prof-export */
    LOAD_FOR_REPORT, /* all, and advice */
};

/* Whether any is a folder, or a regular file that is not a stream. */
bool operands_need_loading(struct words operands);

/*
 * Returns if no operand needs loading. Otherwise it runs the pipeline above, and exits with its
 * status. Call it after the flags are checked, and before any output. The operands must point
 * into `argv`.
 */
void load_operands(const struct program *program, char **argv, struct words operands,
                   enum load_use use);

/* The same, but gives prof-load these options too. */
void load_operands_with(const struct program *program, char **argv, struct words operands,
                        enum load_use use, struct words options);

#endif
