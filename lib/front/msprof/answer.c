#include "front/msprof/answer.h"

#include "base/memory.h"
#include "derive/advise/advise.h"
#include "format/msprof/vendor.h"

bool answer_query(const struct query_request *request, const char *path, struct words paths,
                  struct input *input)
{
    struct query_run *const run = query_begin(request, path);
    if (!run)
        return false;
    const struct stage stage = query_stage(run);
    const struct advise_part part = {.rank = request->id,
                                     .iteration = request->iteration,
                                     .has_model = request->model != ABSENT,
                                     .model =
                                         request->model == VENDOR_NONE ? ABSENT : request->model};
    if (query_needs_advice(request->name))
        advise(&(struct advise_options){.limits = ADVISE_DEFAULT_LIMITS,
                                        .put = query_add_advice,
                                        .state = run,
                                        .part = &part,
                                        .observer = &stage,
                                        .input = input},
               paths);
    else if (input)
        stage_run_input(&stage, input);
    else
        stage_run(&stage, paths);
    return query_finish(run);
}

char *answer_kinds(const char *name)
{
    struct buffer kinds = {0};
    char *const own = query_kinds(name);
    buffer_add_string(&kinds, own);
    free(own);
    if (query_needs_advice(name))
        advise_list_kinds(&kinds);
    buffer_string(&kinds);
    return kinds.bytes;
}
