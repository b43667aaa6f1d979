/* Reads the small JSON files that hold a user's settings. */
#ifndef FORMAT_TIMELINE_SETTINGS_H
#define FORMAT_TIMELINE_SETTINGS_H

#include <yajl/yajl_tree.h>

/*
 * Returns an object to free with yajl_tree_free(), or null after a failure that names the offset.
 */
yajl_val settings_read(const char *path);

/* Returns null if the object has no such member. */
static inline yajl_val settings_member(yajl_val object, const char *key)
{
    return yajl_tree_get(object, (const char *[]){key, NULL}, yajl_t_any);
}

#endif
