/*
 * Reads timelines in the Chrome trace format: msprof_*.json, trace_view.json and any other. Every
 * event becomes an `event` record. Events that other filters can use are also written as their own
 * kinds (readings.h). A file is grouped by process, so nothing is written until all of it is read.
 */
#ifndef DECODE_IMPORT_TIMELINE_TIMELINE_H
#define DECODE_IMPORT_TIMELINE_TIMELINE_H

#include "decode/import/import.h"

bool looks_like_timeline(struct input *input);

struct timeline_import *timeline_import_new(struct decoder *decoder);

/* Call it for each file of the capture. A broken part is damage, and reading continues after it. */
void timeline_import_read(struct timeline_import *import, struct input *input);

/*
 * Call it after the files, with a table of ops whose rows will complete the tasks. If the table
 * covers another time, it returns false and frees the import.
 */
bool timeline_import_join(struct timeline_import *import, struct import *table);

/* After the join: the facts of side_tables.h that the timeline does not hold. */
uint32_t timeline_import_missing_facts(const struct timeline_import *import);

/* Gives `into` only the records that torch_record_of() makes. Then it frees the import. */
void timeline_import_take_torch(struct timeline_import *import, struct import *into);

/* Writes the capture (instead of decoder_run()) or refuses it. Then it frees the import. */
void timeline_import_finish(struct timeline_import *import, const char *path);

#endif
