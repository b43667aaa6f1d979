/* Keeps the widest frames of prof-flame's tree. */
#include "derive/flame/flame.h"

#include "derive/html/details/reducer.h"

static void open_capture(void *flame, const struct detail_input *input)
{
    flame_open(flame, input->context);
}

static void add_batch(void *flame, struct batch *batch)
{
    flame_add(flame, batch);
}

static void close_capture(void *flame, struct report_details *details)
{
    (void)details;
    flame_close(flame);
}

static void keep_widest(const struct flame_frame *root, struct flame_boxes *kept)
{
    const struct flame_frame *frames[REPORT_FLAME_BOXES] = {root};
    kept->count = 1;
    kept->boxes[0] = (struct flame_box){TEXT("all compute ops"), 0, 0, root->total};
    for (size_t i = 0; i < kept->count && kept->boxes[i].depth < REPORT_FLAME_DEPTH; i++) {
        int64_t offset_ns = kept->boxes[i].offset_ns;
        for (const struct flame_frame *child = frames[i]->first_child;
             child && kept->count < REPORT_FLAME_BOXES; child = child->next_sibling) {
            if (child->total < root->total / REPORT_FLAME_PARTS)
                continue;
            frames[kept->count] = child;
            kept->boxes[kept->count++] =
                (struct flame_box){child->name, kept->boxes[i].depth + 1, offset_ns, child->total};
            offset_ns = add_clamped(offset_ns, child->total);
        }
    }
}

static void finish(void *state, struct report_details *details)
{
    struct flame_tree *const tree = &((struct flame *)state)->tree;
    flame_tree_finish(tree);
    keep_widest(&tree->root, &details->flame);
    flame_tree_free(tree);
}

const struct detail_reducer flame_reducer = {.state_size = sizeof(struct flame),
                                             .open = open_capture,
                                             .add_batch = add_batch,
                                             .close = close_capture,
                                             .finish = finish};
