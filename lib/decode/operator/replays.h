/*
 * Each replay of a kernel writes a DeviceProf<n>.bin. The last is drawn, and the others check it.
 */
#ifndef DECODE_OPERATOR_REPLAYS_H
#define DECODE_OPERATOR_REPLAYS_H

#include "decode/operator/dump.h"

/* Call it after dump_read_tasks(). A cut, zeroed or missing file of the last replay is damage. */
void dump_check_replays(struct dump *dump);

#endif
