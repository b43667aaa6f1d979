#include "front/msprof/cluster.h"
#include "front/msprof/commands.h"
#include "front/msprof/store.h"

static bool import(const struct site *site, void *context)
{
    (void)context;
    return store_write(site);
}

bool msprof_import(const struct request *request, const struct sites *sites)
{
    if (request->cluster && !sites->is_parent)
        return fail("%s: is one capture; --cluster takes the folder that holds them",
                    request->folder);
    const struct text *flaw = NULL;
    if (!sites_each(sites, import, NULL) || (request->cluster && !cluster_check(sites, &flaw)))
        return false;
    return !flaw || fail("%s: is no cluster: %s", request->folder, flaw->bytes);
}
