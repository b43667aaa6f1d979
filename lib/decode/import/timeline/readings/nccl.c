/* The kernels of NCCL and RCCL as communication ops. */
#include <fnmatch.h>
#include <inttypes.h>

#include "base/memory.h"
#include "decode/import/timeline/readings/kineto.h"

/* The collectives of one type and group so far in a step. */
struct collective_count {
    int64_t step, count;
};

bool is_nccl_kernel(const struct text *name)
{
    return fnmatch("?(void )@(nccl|rccl|msccl)*", text_or(name, ""), FNM_EXTMATCH) == 0;
}

/* The arguments, the annotations and the kernels each spell a collective in their own way. */
static const char *collective_in(const struct text *name)
{
    static const char *const collectives[][2] = {
        {"*all?(_)reduce*", "AllReduce"},
        {"*all?(_)gather*", "AllGather"},
        {"*reduce?(_)scatter*", "ReduceScatter"},
        {"*all?(_)to?(_)all*", "AllToAll"},
        {"*broadcast*", "Broadcast"},
        {"*barrier*", "Barrier"},
        {"*sendrecv*", "SendRecv"},
        {"*send*", "Send"},
        {"*recv*", "Recv"},
        {"*reduce*", "Reduce"},
        {"*gather*", "Gather"},
        {"*scatter*", "Scatter"},
    };
    for (size_t i = 0; name && i < COUNT_OF(collectives); i++) {
        if (fnmatch(collectives[i][0], name->bytes, FNM_EXTMATCH | FNM_CASEFOLD) == 0)
            return collectives[i][1];
    }
    return NULL;
}

/* The kernel's name says least: SendRecv also runs AllToAll, and a generic kernel runs anything. */
static const char *collective_of(const struct event *span, const struct text *torch_op)
{
    const struct text *const names[] = {string_in(EVENT_ARGUMENT(span, "Collective name")),
                                        text_starts_with(torch_op, "nccl:") ? torch_op : NULL,
                                        span->name};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const char *const collective = collective_in(names[i]);
        if (collective)
            return collective;
    }
    return "Collective";
}

/* The count starts again in each step, so that ranks agree although their traces begin apart. */
static const struct text *numbered_name(struct event_reader *reader, const struct comm_op *op,
                                        int64_t step)
{
    const uint64_t key = hash_word(op->op_type->hash + (uint64_t)op->device) +
                         (op->group ? op->group->hash : 0) + (step == ABSENT);
    struct collective_count *const seen = map_obtain(&reader->comm_groups, key, sizeof *seen);
    *seen = (struct collective_count){step, seen->step == step ? seen->count + 1 : 1};
    return step == ABSENT
               ? text_format("%s_%" PRId64, op->op_type->bytes, seen->count)
               : text_format("%s_%" PRId64 "_%" PRId64, op->op_type->bytes, step, seen->count);
}

struct comm_op nccl_op_of(struct event_reader *reader, const struct event *span,
                          const struct task *task)
{
    const struct torch_origin origin =
        launch_links_origin(&reader->launch_links, task->connection, task->start_ns);
    struct comm_op op = comm_op_blank;
    op.start_ns = task->start_ns;
    op.duration_ns = task->duration_ns;
    op.device = task->device;
    op.connection = task->connection;
    op.op = ++reader->comm_ops;
    op.op_type = text_format("nccl_%s", collective_of(span, origin.op));
    op.group = string_in(EVENT_ARGUMENT(span, "Process Group Name"));
    op.ranks = id_in(EVENT_ARGUMENT(span, "Group size"));
    op.data_type = string_in(EVENT_ARGUMENT(span, "dtype"));
    op.count = id_in(EVENT_ARGUMENT(span, "In msg nelems"));
    op.name = numbered_name(reader, &op, origin.step);
    return op;
}
