/* Maps program counters to source lines, with llvm-symbolizer or else addr2line from PATH. */
#ifndef DECODE_OPERATOR_SYMBOLS_H
#define DECODE_OPERATOR_SYMBOLS_H

#include "base/map.h"
#include "decode/files/node.h"

/*
 * Gives each key of `stacks` the inline chain at the address key - base in the object. The chain is
 * a text with one `file:line` per line, innermost first. Returns null, or the reason why there are
 * no chains.
 */
const char *symbolize(const struct node *object, uint64_t base, struct map *stacks);

#endif
