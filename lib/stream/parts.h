/* Lets several writers make one stream, one after another. They may be in different processes. */
#ifndef STREAM_PARTS_H
#define STREAM_PARTS_H

#include "stream/writer.h"

/* Call it on each new writer but the first: the stream already has its begin. */
void writer_resume(struct writer *writer);

/* Like writer_finish(), for each writer but the last: it writes no end. */
bool writer_suspend(struct writer *writer);

#endif
