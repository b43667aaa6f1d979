/*
 * Timelines in the Chrome trace format as input: msprof_*.json, trace_view.json and any other.
 * Every event becomes an `event` record. Those that other filters can use are repeated as their
 * kinds (readings.h). A file is grouped by process, so nothing comes out until all is read.
 */
#ifndef DECODE_IMPORT_TIMELINE_TIMELINE_H
#define DECODE_IMPORT_TIMELINE_TIMELINE_H

#include "decode/import/import.h"

bool looks_like_timeline(struct input *input);

struct timeline_import *timeline_import_new(struct decoder *decoder);

/* Once for each file of the capture. What is broken is damage, and reading goes on after it. */
void timeline_import_read(struct timeline_import *import, struct input *input);

/*
 * After the files: lends it a table of ops, whose rows will complete its tasks. Returns false,
 * and frees the import, if the table is of another time.
 */
bool timeline_import_join(struct timeline_import *import, struct import *table);

/* Writes the capture in place of decoder_run(), or refuses it; and frees the import. */
void timeline_import_finish(struct timeline_import *import, const char *path);

#endif
