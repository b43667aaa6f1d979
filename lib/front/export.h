/* The pipeline of a full export, for every front end that runs one. */
#ifndef FRONT_EXPORT_H
#define FRONT_EXPORT_H

#include "base/words.h"
#include "cli/pipeline.h"

/* Adds prof-load, with the stages that an export needs. Steps come only from marks. */
void export_derive(struct pipeline *pipeline, struct words captures);

/*
 * Runs those stages and the sinks for each capture, `limit` captures at a time. The pipeline has
 * only sinks, and is left empty. `page_size` is the value of prof-decode's --page-size, or null.
 */
void export_each_capture(struct pipeline *sinks, struct words captures, const char *page_size,
                         size_t limit);

/* Adds only the stages for tasks and iterations. An undecodable capture is not a failure. */
void export_join(struct pipeline *pipeline, struct words captures);

/* Each adds a sink that writes under `folder`/<capture>/, with msprof's names. */
struct command *export_tables(struct pipeline *pipeline, const char *folder);
struct command *export_json_tables(struct pipeline *pipeline, const char *folder);
struct command *export_timeline(struct pipeline *pipeline, const char *folder);
struct command *export_database(struct pipeline *pipeline, const char *folder);
struct command *export_communication(struct pipeline *pipeline, const char *folder);

#endif
