#include "front/msprof/cluster.h"
#include "front/msprof/commands.h"
#include "front/msprof/store.h"

static bool import(const struct capture_dir *capture_dir, void *context)
{
    (void)context;
    return store_write(capture_dir);
}

bool msprof_import(const struct request *request, const struct capture_dirs *capture_dirs)
{
    if (request->cluster && !capture_dirs->is_parent)
        return fail("%s: is one capture; --cluster takes the folder that holds them",
                    request->folder);
    const struct text *flaw = NULL;
    if (!capture_dirs_each(capture_dirs, import, NULL) ||
        (request->cluster && !cluster_check(capture_dirs, &flaw)))
        return false;
    return !flaw || fail("%s: is not a cluster: %s", request->folder, flaw->bytes);
}
