/*
 * Finds the raw files of a PROF_* folder that were lost together with their .done files. A capture
 * has no list of its files, and a family with nothing to report has no file. So a file counts as
 * lost only if the settings asked for it, and other files have records that imply it.
 */
#ifndef DECODE_LAYOUT_EXPECTED_FILES_H
#define DECODE_LAYOUT_EXPECTED_FILES_H

#include "decode/raw/family.h"

/* Call it before decoder_run(). The records of the sources so far then go to source_inspect(). */
void expected_files_watch(struct decoder *decoder);

/* Call it after the last record. If expected_files_watch() ran, it reports lost files as damage. */
void expected_files_check(struct decoder *decoder);

#endif
