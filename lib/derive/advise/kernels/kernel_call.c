#include "derive/advise/kernels/kernel_call.h"

#include <fnmatch.h>

#include "base/memory.h"
#include "model/ops/op_class.h"
#include "model/ops/roof.h"
#include "model/task_type.h"

enum side { CUBE, VECTOR, SIDES };

const char *const pipe_names[PIPES] = {"mac", "vec", "scalar", "mte1", "mte2", "mte3", "fixpipe"};
const char *const wide_type_names[WIDE_TYPES] = {"INT64", "DOUBLE", "COMPLEX"};

/* Exports do not state the cores. No chip that counts its vector cores apart has fewer. */
static const double least_split_cores[SIDES] = {20, 40};

void counter_slots_find(struct counter_slots *slots)
{
    const struct kind *const kind = kind_get(KIND_TASK);
    slots->core_times[CUBE] = kind_find_slot(kind, TEXT("aicore_time_ns"));
    slots->core_times[VECTOR] = kind_find_slot(kind, TEXT("aiv_time_ns"));
    slots->cycles[CUBE] = kind_find_slot(kind, TEXT("aic_total_cycles"));
    slots->cycles[VECTOR] = kind_find_slot(kind, TEXT("aiv_total_cycles"));
    slots->joint_cycles = kind_find_slot(kind, TEXT("total_cycles"));
    slots->cube_utilization = kind_find_slot(kind, TEXT("cube_utilization_pct"));
    slots->pipe_count = 0;
    for (uint32_t slot = kind->declared_count; slot < kind->field_count; slot++) {
        const char *name = kind->fields[slot].name->bytes;
        name += fnmatch("ai[cv]_*", name, 0) == 0 ? strlen("aic_") : 0;
        for (enum pipe pipe = 0; pipe < PIPES && slots->pipe_count < PIPE_SLOTS_MAX; pipe++) {
            const size_t size = strlen(pipe_names[pipe]);
            if (strncmp(name, pipe_names[pipe], size) == 0 &&
                list_contains("_ratio,_exe_ratio,_ratio_extra", name + size))
                slots->pipes[slots->pipe_count++] = (struct pipe_slot){slot, pipe};
        }
    }
}

static double number_at(const struct task *task, uint32_t slot)
{
    return value_number(record_value(kind_get(KIND_TASK), &task->head, slot));
}

static double count_or_nan(int64_t count)
{
    return count > 0 ? (double)count : ABSENT_REAL;
}

static unsigned types_of(const struct task *task)
{
    const char *const lists[] = {text_or(task->input_dtypes, ""), text_or(task->output_dtypes, "")};
    unsigned types = *lists[0] || *lists[1] ? TYPES_STATED : 0;
    for (unsigned i = 0; i < WIDE_TYPES; i++) {
        if (strcasestr(lists[0], wide_type_names[i]) || strcasestr(lists[1], wide_type_names[i]))
            types |= 1U << i;
    }
    return types;
}

static void read_pipes(struct kernel_call *call, const struct task *task,
                       const struct counter_slots *slots)
{
    for (const struct pipe_slot *one = slots->pipes; one < slots->pipes + slots->pipe_count;
         one++) {
        const double ratio = number_at(task, one->slot);
        if (one->pipe <= PIPE_VEC && ratio > call->computing_ratio)
            call->computing_ratio = ratio;
        if (ratio > call->busiest_ratio) {
            call->busiest_ratio = ratio;
            call->busiest = one->pipe;
        }
    }
    call->core_ns =
        fmax(number_at(task, slots->core_times[CUBE]), number_at(task, slots->core_times[VECTOR]));
    call->cube_utilization = number_at(task, slots->cube_utilization) / 100;
}

static void read_cores(struct kernel_call *call, const struct task *task,
                       const struct counter_slots *slots, const struct device *device,
                       const struct text *core)
{
    const double cycles[SIDES] = {number_at(task, slots->cycles[CUBE]),
                                  number_at(task, slots->cycles[VECTOR])};
    const double joint_cycles = number_at(task, slots->joint_cycles);
    const bool is_vector = text_is(core, "AI_VECTOR_CORE") || text_is(core, "MIX_AIV");
    const enum side main_side = is_vector && device->aiv_cores != 0 ? VECTOR : CUBE;
    const int64_t stated[SIDES] = {device->aic_cores, device->aiv_cores};
    double most = 0;
    for (enum side side = 0; side < SIDES; side++) {
        const double least = isnan(cycles[VECTOR]) ? ABSENT_REAL : least_split_cores[side];
        const double cores = stated[side] > 0 ? (double)stated[side] : least;
        const double blocks = count_or_nan(side == main_side ? task->blocks : task->mix_blocks);
        const double own_cycles =
            side == main_side ? fmax(cycles[side], joint_cycles) : cycles[side];
        double busy = share_of(own_cycles, device->core_mhz / 1000 * cores * call->time_ns);
        if (isnan(busy) && own_cycles > 0) /* an export: the cube's figure gives the scale */
            busy = call->cube_utilization * share_of(own_cycles, cycles[CUBE]) / (side + 1);
        call->busy_share = busy > 0 ? fmax(call->busy_share, busy) : call->busy_share;
        const double used = task->blocks > 0 ? blocks / cores : busy;
        if (used > most) {
            most = used;
            call->is_on_vector = side == VECTOR;
            call->knows_cores = stated[side] > 0;
            call->cores = cores;
            call->blocks = blocks;
        }
    }
}

void kernel_call_read(struct kernel_call *call, const struct task *task,
                      const struct counter_slots *slots, const struct device *device)
{
    const struct text *core = core_of_task_type(task->task_type);
    core = core ? core : core_of_kernel(task->runtime_type);
    *call = (struct kernel_call){.name = task_base_type(task),
                                 .op_name = task->name,
                                 .start_ns = task->start_ns,
                                 .end_ns = task->start_ns == ABSENT ? ABSENT : task_end(task),
                                 .stream = task->stream,
                                 .task = task->task,
                                 .time_ns = known_ns(task->duration_ns),
                                 .alone_ns = known_ns(task->duration_ns),
                                 .is_on_ai_cpu = text_is(core, "AI_CPU") ||
                                                 text_is(task->runtime_type, "KERNEL_AICPU"),
                                 .below_roof_ns = task_below_roof_ns(task),
                                 .is_bound_by_compute = text_is(task->bound, "compute"),
                                 .cores = ABSENT_REAL,
                                 .blocks = ABSENT_REAL,
                                 .busy_share = ABSENT_REAL};
    read_pipes(call, task, slots);
    if (call->is_on_ai_cpu)
        call->types = types_of(task);
    else if (text_starts_with(core, "AI_") || text_starts_with(core, "MIX_"))
        read_cores(call, task, slots, device, core);
}
