/* The names under which the calls of ops are added up. */
#ifndef MODEL_OP_NAMES_H
#define MODEL_OP_NAMES_H

#include "stream/record.h"

/* Every execution has a name of its own: hcom_allReduce__483_1_1 gives hcom_allReduce. */
static inline const struct text *comm_op_family(const struct comm_op *op)
{
    if (!op->name)
        return op->op_type;
    size_t size = op->name->size;
    while (size > 1 && strchr("0123456789_", op->name->bytes[size - 1]))
        size--;
    return text_intern(op->name->bytes, size);
}

/* hcom_allReduce__483_1_1 gives hcom_allReduce_. Other names give null. */
static inline const struct text *comm_op_type_in(const struct text *name)
{
    if (!text_starts_with(name, "hcom_"))
        return NULL;
    size_t size = name->size;
    for (int fields = 0; size && fields < 3;)
        fields += name->bytes[--size] == '_';
    return size > strlen("hcom_") ? text_intern(name->bytes, size) : NULL;
}

#endif
