#include "front/msprof/commands.h"
#include "front/msprof/store.h"

static bool import(const struct site *site, void *context)
{
    (void)context;
    return store_write(site);
}

bool msprof_import(const struct request *request, const struct sites *sites)
{
    (void)request;
    return sites_each(sites, import, NULL);
}
