/* The small JSON files in which users say what they want. */
#ifndef FORMAT_TIMELINE_SETTINGS_H
#define FORMAT_TIMELINE_SETTINGS_H

#include <yajl/yajl_tree.h>

/* An object for yajl_tree_free(); or null, after a failure that names the offset. */
yajl_val settings_read(const char *path);

/* Null if it is not there. */
static inline yajl_val settings_member(yajl_val object, const char *key)
{
    return yajl_tree_get(object, (const char *[]){key, NULL}, yajl_t_any);
}

#endif
