#include "model/flame_tree.h"

#include "base/hash.h"
#include "base/memory.h"
#include "stream/record.h"

enum { INDEX_SIZE = 2 * FLAME_FRAMES_MAX };

struct flame_frame *flame_tree_child(struct flame_tree *tree, struct flame_frame *parent,
                                     const struct text *name)
{
    if (!name || !name->size)
        return parent;
    const uint64_t key = hash_word(parent == &tree->root ? 0 : (uintptr_t)parent) ^ name->hash;
    if (!tree->frames) {
        tree->frames = xcalloc(FLAME_FRAMES_MAX, sizeof *tree->frames);
        tree->index = xcalloc(INDEX_SIZE, sizeof *tree->index);
    }
    size_t at = key % INDEX_SIZE;
    for (; tree->index[at]; at = (at + 1) % INDEX_SIZE) {
        if (tree->frames[tree->index[at] - 1].key == key)
            return &tree->frames[tree->index[at] - 1];
    }
    tree->is_full = tree->count == FLAME_FRAMES_MAX;
    if (tree->is_full)
        return parent;
    struct flame_frame *const frame = &tree->frames[tree->count];
    *frame = (struct flame_frame){.name = name, .parent = parent, .key = key};
    tree->index[at] = ++tree->count;
    return frame;
}

/* Only the order among the children of one parent matters. */
static int compare_frames(const void *first, const void *second)
{
    const struct flame_frame *const a = *(struct flame_frame *const *)first,
                                    *const b = *(struct flame_frame *const *)second;
    if (a->parent != b->parent)
        return (uintptr_t)a->parent < (uintptr_t)b->parent ? -1 : 1;
    struct text_copy_space rooms[2];
    return text_compare(text_temp_copy(a->name, &rooms[0]), text_temp_copy(b->name, &rooms[1]));
}

void flame_tree_finish(struct flame_tree *tree)
{
    size_t count = tree->count;
    struct flame_frame **const frames = xcalloc(count, sizeof(struct flame_frame *));
    tree->root.total = tree->root.self = MAX(tree->root.self, 0);
    for (size_t i = 0; i < count; i++) { /* a parent comes before its children */
        struct flame_frame *const frame = frames[i] = &tree->frames[i];
        frame->total = 0;
        frame->self = MAX(frame->self, 0);
        for (struct flame_frame *above = frame; above && frame->self; above = above->parent)
            above->total = add_clamped(above->total, frame->self);
    }
    qsort(frames, count, sizeof(struct flame_frame *), compare_frames);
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
    free(tree->frames);
    free(tree->index);
    *tree = (struct flame_tree){0};
}
