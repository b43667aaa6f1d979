/* What the host says about models and ACL graphs, and how it reaches their tasks. */
#ifndef DERIVE_HWTS_GRAPHS_H
#define DERIVE_HWTS_GRAPHS_H

#include "derive/hwts/state.h"

/* Takes a graph_id or stream_part record. They come before any launch. */
void graphs_learn(struct joining *joining, const struct record *record);

/* Takes a graph_stream, graph_op or fusion_op record, in the order of the host's time. */
void graphs_add(struct joining *joining, const struct record *record);

/* Gives a new launch its ACL graph and its op there. Returns whether it is part of one. */
bool graphs_adopt(struct joining *joining, struct launched *launch);

/* Takes the flip that destroys a stream; the next of that id is no part of its graph. */
void graphs_destroy_stream(struct joining *joining, const struct launch *flip);

/* Adds the model's name and the logical stream. */
void graphs_describe(const struct joining *joining, struct task *task);

void graphs_free(struct joining *joining);

#endif
