#include "decode/layout/torch/torch_info.h"

#include <fnmatch.h>

const struct node *torch_info_file(struct node *folder)
{
    size_t count = 0;
    struct node **const files = node_children(folder, &count);
    for (size_t i = 0; i < count; i++) {
        if (!files[i]->is_folder && fnmatch("profiler_info*.json", files[i]->name, 0) == 0)
            return files[i];
    }
    return NULL;
}

yajl_val torch_info_read(struct decoder *decoder, struct node *folder)
{
    const struct text *problem = NULL;
    yajl_val info = metadata_read(torch_info_file(folder), &problem);
    if (problem)
        decoder_note(decoder, "bad_metadata", IN_FILE(folder->path), "%s; continuing without it",
                     problem->bytes);
    return info;
}

void torch_describe(struct capture *capture, yajl_val info)
{
    if (!info)
        return;
    capture->framework = TEXT("torch");
    if (metadata_int(info, "rank_id") >= 0)
        capture->rank = metadata_int(info, "rank_id");
    yajl_val settings = metadata_member(metadata_member(info, "config"), "experimental_config");
    const char *const level = metadata_string(settings, "profiler_level");
    int64_t number = 0;
    if (capture->level == ABSENT && level &&
        parse_int(level + strcspn(level, "0123456789"), &number))
        capture->level = number;
}
