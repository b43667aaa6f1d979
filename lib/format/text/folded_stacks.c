#include "format/text/folded_stacks.h"

#include <inttypes.h>

#include "base/io/output.h"

/* The format has no escapes, so a name loses what would end its frame or its line. */
static void add_name(struct buffer *stack, const struct text *name)
{
    for (const char *at = name->bytes; at < name->bytes + name->size; at++) {
        if (*at == ';')
            buffer_add_char(stack, ',');
        else if ((unsigned char)*at < ' ' || *at == '\x7f')
            buffer_add_char(stack, ' ');
        else
            buffer_add_char(stack, *at);
    }
}

static void put_line(struct output *output, const char *stack, int64_t weight)
{
    if (weight)
        buffer_format(&output->buffer, "%s %" PRId64 "\n", stack, weight);
    output_drain(output);
}

bool folded_stacks_write(const struct flame_tree *tree, const char *path)
{
    struct output output;
    if (!output_open(&output, path))
        return false;
    put_line(&output, "(unknown)", tree->root.self);
    struct buffer stack = {0};
    for (const struct flame_frame *frame = tree->root.first_child; frame && !failed();) {
        buffer_add_char(&stack, ';');
        add_name(&stack, frame->name);
        put_line(&output, buffer_string(&stack) + 1, frame->self);
        const struct flame_frame *next = frame->first_child;
        for (; !next && frame->parent; frame = frame->parent) {
            while (stack.bytes[--stack.size] != ';')
                continue;
            next = frame->next_sibling;
        }
        frame = next;
    }
    buffer_free(&stack);
    return output_close(&output);
}
