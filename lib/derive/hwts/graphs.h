/* Keeps the host's records about models and ACL graphs, and applies them to tasks. */
#ifndef DERIVE_HWTS_GRAPHS_H
#define DERIVE_HWTS_GRAPHS_H

#include "derive/hwts/state.h"

/* Takes a graph_id or stream_part record. They come before any launch. */
void graphs_learn(struct joining *joining, const struct record *record);

/* Takes a graph_stream, graph_op or fusion_op record, in the order of the host's time. */
void graphs_add(struct joining *joining, const struct record *record);

/*
 * Sets the ACL graph and graph op of a new launch. Returns whether the launch is part of a graph.
 */
bool graphs_adopt(struct joining *joining, struct launched *launch);

/* Takes the flip that destroys a stream. The next stream with that id is not part of its graph. */
void graphs_destroy_stream(struct joining *joining, const struct launch *flip);

/* Adds the model's name and the logical stream. */
void graphs_describe(const struct joining *joining, struct task *task);

void graphs_free(struct joining *joining);

#endif
