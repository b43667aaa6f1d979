#include "model/flame_tree.h"

#include "base/memory.h"
#include "stream/record.h"

struct flame_frame *flame_tree_child(struct flame_tree *tree, struct flame_frame *parent,
                                     const struct text *name)
{
    if (!name || !name->size)
        return parent;
    const uint64_t key = hash_word(parent == &tree->root ? 0 : (uintptr_t)parent) ^ name->hash;
    struct flame_frame *frame = map_get(&tree->frames, key);
    if (frame)
        return frame;
    tree->is_full = tree->frames.count == FLAME_FRAMES_MAX;
    if (tree->is_full)
        return parent;
    frame = map_obtain(&tree->frames, key, sizeof *frame);
    *frame = (struct flame_frame){.name = name, .parent = parent};
    return frame;
}

static int compare_names(const void *a, const void *b)
{
    return text_compare((*(struct flame_frame *const *)a)->name,
                        (*(struct flame_frame *const *)b)->name);
}

void flame_tree_finish(struct flame_tree *tree)
{
    struct flame_frame **const frames =
        xcalloc(tree->frames.count + 1, sizeof(struct flame_frame *));
    size_t count = 0;
    struct flame_frame *frame;
    tree->root.total = tree->root.self = MAX(tree->root.self, 0);
    MAP_EACH (frame, &tree->frames) {
        frames[count++] = frame;
        frame->self = MAX(frame->self, 0);
        for (struct flame_frame *above = frame; above && frame->self; above = above->parent)
            above->total = add_clamped(above->total, frame->self);
    }
    qsort(frames, count, sizeof(struct flame_frame *), compare_names);
    while (count--) {
        if (!frames[count]->total)
            continue;
        frames[count]->next_sibling = frames[count]->parent->first_child;
        frames[count]->parent->first_child = frames[count];
    }
    free(frames);
}

void flame_tree_free(struct flame_tree *tree)
{
    map_free(&tree->frames, free);
    *tree = (struct flame_tree){0};
}
