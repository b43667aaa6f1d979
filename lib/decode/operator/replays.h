/* Each replay of a kernel leaves a DeviceProf<n>.bin. Only the last is drawn; the others check it.
 */
#ifndef DECODE_OPERATOR_REPLAYS_H
#define DECODE_OPERATOR_REPLAYS_H

#include "decode/operator/dump.h"

/* After dump_read_tasks(): reports damage if the last replay's file is cut, zeroed or missing. */
void dump_check_replays(struct dump *dump);

#endif
