/*
 * For the targets that change one file of a capture. The scratch folder holds the captures, and
 * `files` lists the files that may be changed. The first bytes of an input are a line number in it.
 */
#ifndef FUZZ_MEMBERS_H
#define FUZZ_MEMBERS_H

#include "harness.h"

enum { MEMBER_CHOICE_SIZE = 2 };

/* Returns the lines of `files`, and then null. */
char **members_list(void);

/* Returns the path of the file that the input chooses. The previous one gets its bytes back. */
const char *member_take(const uint8_t *choice);

/* Reads the capture that holds the file. */
void member_decode(const char *path, uint32_t checksum);

#endif
