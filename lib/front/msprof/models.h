/* Which of a capture's models msprof lists. */
#ifndef FRONT_MSPROF_MODELS_H
#define FRONT_MSPROF_MODELS_H

#include "model/overview.h"

/* It lists the steps of the folder's device, and the models there that have marks and ran ops. */
static inline bool folder_lists_model(const struct folder_info *folder,
                                      const struct overview *overview,
                                      const struct model_info *model)
{
    if (folder->device == ABSENT || model->device != folder->device)
        return false;
    if (model->model == ABSENT)
        return text_is(model->source, "step") || text_is(model->source, "model");
    bool knows_models = false;
    for (size_t i = 0; i < overview->model_count; i++)
        knows_models |= overview->models[i].model != ABSENT && overview->models[i].ops > 0;
    return model->ops > 0 || !knows_models;
}

#endif
