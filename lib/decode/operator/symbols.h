/* Program counters to source lines, by llvm-symbolizer or else addr2line, whichever is on PATH. */
#ifndef DECODE_OPERATOR_SYMBOLS_H
#define DECODE_OPERATOR_SYMBOLS_H

#include "base/map.h"
#include "decode/files/node.h"

/*
 * Gives each key of `stacks` the inline chain at key - base in the object, as a text with a
 * `file:line` on each line, innermost first. Returns null, or why there are none.
 */
const char *symbolize(const struct node *object, uint64_t base, struct map *stacks);

#endif
