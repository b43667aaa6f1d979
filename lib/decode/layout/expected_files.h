/*
 * Finds the raw files of a PROF_* folder that were lost together with their .done files. Nothing
 * lists a capture's files, and a family that had nothing to report has none. So a file counts as
 * lost only if the settings asked for it, and the other files have records that go with it.
 */
#ifndef DECODE_LAYOUT_EXPECTED_FILES_H
#define DECODE_LAYOUT_EXPECTED_FILES_H

#include "decode/raw/family.h"

/* Before decoder_run(): has the records of the sources so far shown to source_inspect(). */
void expected_files_watch(struct decoder *decoder);

/* After the last record: reports each lost file as damage. Without the above it does nothing. */
void expected_files_check(struct decoder *decoder);

#endif
