/* Writes a zip file, which gets its final name only when it is complete. Errors go to fail(). */
#ifndef FRONT_HIPROF_ZIP_H
#define FRONT_HIPROF_ZIP_H

#include "base/io/output.h"

struct zip {
    struct archive *archive;
    struct output output;
};

/* If this fails, the caller has nothing to close. */
bool zip_open(struct zip *zip, const char *path);

/* Adds the complete file to the zip, and closes the file. */
void zip_add(struct zip *zip, const char *name, int fd);

/* As output_close(). */
bool zip_close(struct zip *zip);

#endif
