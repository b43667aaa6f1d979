/* Recognizes the vendor's files that hold no capture, so that messages can say what they are. */
#ifndef DECODE_LAYOUT_UNREAD_H
#define DECODE_LAYOUT_UNREAD_H

#include "decode/layout/layout.h"

#define TABLES_THAT_ARE_READ "op_summary*.csv, kernel_details.csv, a database or a timeline"

/* Describes a file of that name, such as "msprof's table op_statistic", or returns null. */
const struct text *unread_table_named(const char *path);

/* Fails with a message that describes the input, judging by its name and first line. */
void fail_unread_file(struct input *input);

/*
 * Whether msprof op simulator wrote the folder. Its layout refuses it, and names what is readable.
 */
bool is_simulator_folder(struct node *node);
extern const struct layout simulator_layout;

#endif
