/* The host counts a process's memory in pages, and no file of a capture states their size. */
#ifndef DECODE_SAMPLES_PAGE_SIZE_H
#define DECODE_SAMPLES_PAGE_SIZE_H

#include "decode/raw/family.h"

/*
 * The `start` of a family that counts pages. On the host, it sets the capture's page_bytes from the
 * options, or else from the samples, or else to 4 KiB with a note.
 */
bool find_page_size(struct source *source);

#endif
