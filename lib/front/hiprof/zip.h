/* A zip file that gets its name only when it is complete. Errors go to fail(). */
#ifndef FRONT_HIPROF_ZIP_H
#define FRONT_HIPROF_ZIP_H

#include "base/io/output.h"

struct zip {
    struct archive *archive;
    struct output output;
};

/* After a failure there is nothing to close. */
bool zip_open(struct zip *zip, const char *path);

/* Adds all of the file, and closes it. */
void zip_add(struct zip *zip, const char *name, int fd);

/* As output_close(). */
bool zip_close(struct zip *zip);

#endif
