#include "base/json_check.h"

#include <stdio.h>
#include <string.h>
#include <yajl/yajl_parse.h>

static int enter(void *levels_left)
{
    return --*(int *)levels_left >= 0;
}

static int leave(void *levels_left)
{
    ++*(int *)levels_left;
    return true;
}

bool json_check(const char *bytes, size_t size, int depth_max, bool allow_comments,
                struct json_fault *fault)
{
    static const yajl_callbacks callbacks = {.yajl_start_map = enter,
                                             .yajl_end_map = leave,
                                             .yajl_start_array = enter,
                                             .yajl_end_array = leave};
    const unsigned char *const json = (const unsigned char *)bytes;
    int levels_left = depth_max;
    yajl_handle parser = yajl_alloc(&callbacks, NULL, &levels_left);
    yajl_config(parser, yajl_allow_comments, allow_comments);
    yajl_status status = yajl_parse(parser, json, size);
    fault->offset = status == yajl_status_ok ? size : yajl_get_bytes_consumed(parser);
    if (status == yajl_status_ok)
        status = yajl_complete_parse(parser);
    if (levels_left < 0) {
        snprintf(fault->why, sizeof fault->why, "nesting is over the limit of %d levels",
                 depth_max);
    } else if (status != yajl_status_ok) {
        char *const why = (char *)yajl_get_error(parser, 0, json, size);
        snprintf(fault->why, sizeof fault->why, "%.*s", (int)strcspn(why, "\n"), why);
        yajl_free_error(parser, (unsigned char *)why);
    }
    yajl_free(parser);
    return status == yajl_status_ok;
}
