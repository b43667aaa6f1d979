/* Folded stacks, as flamegraph.pl and speedscope read them: "outer;inner 123" on each line. */
#ifndef FORMAT_TEXT_FOLDED_STACKS_H
#define FORMAT_TEXT_FOLDED_STACKS_H

#include "model/flame_tree.h"

/* Writes a finished tree to that file. A null path is stdout. */
bool folded_stacks_write(const struct flame_tree *tree, const char *path);

#endif
