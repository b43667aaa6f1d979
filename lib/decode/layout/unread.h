/* The vendor's files that hold no capture, so that messages can say what they are. */
#ifndef DECODE_LAYOUT_UNREAD_H
#define DECODE_LAYOUT_UNREAD_H

#include "decode/layout/layout.h"

#define TABLES_THAT_ARE_READ "op_summary*.csv, kernel_details.csv, a database or a timeline"

/* What a file of that name is, such as "msprof's table op_statistic"; or null. */
const struct text *unread_table_named(const char *path);

/* Fails, saying what the input is as far as its name and first line tell. */
void fail_unread_file(struct input *input);

/* A folder that msprof op simulator wrote. Its layout only refuses, naming what can be read. */
bool is_simulator_folder(struct node *node);
extern const struct layout simulator_layout;

#endif
