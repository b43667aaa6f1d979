/* System calls as `perf trace` prints them, and pthread calls as ltrace does. */
#include <ctype.h>

#include "base/memory.h"
#include "decode/samples/lines.h"

struct state {
    bool has_begun;
    int64_t shift_ns;
};

/* Reads the number at `*text`, after spaces, and steps over it. ABSENT if there is none. */
static int64_t take_number(const char **text, int scale)
{
    const char *const digits = *text + strspn(*text, " ");
    *text = digits + strspn(digits, "0123456789.");
    int64_t value = 0;
    return parse_decimal(digits, (size_t)(*text - digits), scale, &value, NULL) ? value : ABSENT;
}

static bool take_word(const char **text, const char *word)
{
    const char *const at = *text + strspn(*text, " ");
    const bool is_there = strncmp(at, word, strlen(word)) == 0;
    *text = is_there ? at + strlen(word) : *text;
    return is_there;
}

/* The function that the bracket at `arguments` belongs to. */
static const struct text *name_before(const char *from, const char *arguments)
{
    const char *name = arguments;
    while (name > from && (isalnum((unsigned char)name[-1]) || name[-1] == '_'))
        name--;
    return name < arguments ? text_intern(name, (size_t)(arguments - name)) : NULL;
}

/* The tools' clocks need not be the capture's: perf may count from its own start. */
static void put_call(struct source *source, struct os_call *call)
{
    struct state *const state = source->state;
    const struct device *const span = &source->side->device;
    const int64_t slack_ns = NS_PER_S;
    if (!state->has_begun && span->begin_ns != ABSENT &&
        (call->start_ns < span->begin_ns - slack_ns ||
         (span->end_ns != ABSENT && call->start_ns > span->end_ns + slack_ns))) {
        state->shift_ns = span->begin_ns - call->start_ns;
        decoder_note(source->decoder, "foreign_clock", IN_FILE(source_path(source)),
                     "its times lie outside the collection, so its first call is put at the start");
    }
    state->has_begun = true;
    call->start_ns = clamp_time((__int128_t)call->start_ns + state->shift_ns);
    call->duration_ns = clamp_time(call->duration_ns);
    call->thread = or_else(call->thread, source->decoder->capture.pid);
    source_put(source, &call->head);
}

/* 1234.567 ( 0.850 ms): python3/4711 mmap(len: 4096) = 0; with one thread, it is not named. */
static enum line_outcome take_system_call(struct source *source, const struct line *line)
{
    const char *at = line->text;
    struct os_call call = os_call_blank;
    const int64_t timestamp_ns = take_number(&at, 6);
    call.duration_ns = take_word(&at, "(") ? take_number(&at, 6) : ABSENT;
    if (timestamp_ns == ABSENT || call.duration_ns == ABSENT || !take_word(&at, "ms):"))
        return LINE_FOREIGN; /* such as the start of a call that a later line finishes */
    const char *const arguments = at + strcspn(at, "(");
    const char *slash = memrchr(at, '/', (size_t)(arguments - at));
    if (slash++)
        call.thread = take_number(&slash, 0);
    call.name = *arguments ? name_before(at, arguments) : NULL;
    if (!call.name)
        return LINE_FOREIGN;
    call.start_ns = sample_time(source, MONOTONIC_NS, (uint64_t)timestamp_ns);
    put_call(source, &call);
    return LINE_READ;
}

/*
 * [pid 4711] 1787989032.726366 libruntime.so->pthread_mutex_lock(0xaaab2d80) = 0 <0.000688>
 * [pid 4711] 1787989032.726366 <... pthread_cond_wait resumed> ) = 0 <0.000688>
 */
static enum line_outcome take_pthread_call(struct source *source, const struct line *line)
{
    const char *at = line->text, *duration = line->words[line->count - 1];
    struct os_call call = os_call_blank;
    if (take_word(&at, "[pid")) {
        call.thread = take_number(&at, 0);
        take_word(&at, "]");
    }
    const int64_t timestamp_ns = take_number(&at, 9);
    call.duration_ns = take_word(&duration, "<") ? take_number(&duration, 9) : ABSENT;
    const bool is_resumed = take_word(&at, "<... ");
    call.name = name_before(at, at + strcspn(at, is_resumed ? " " : "("));
    if (timestamp_ns == ABSENT || call.duration_ns == ABSENT || *duration != '>' || !call.name)
        return LINE_FOREIGN;
    call.start_ns = sample_time(source, WALL_NS, (uint64_t)timestamp_ns);
    if (is_resumed) /* that line has the time at which the call returns */
        call.start_ns = clamp_time((__int128_t)call.start_ns - call.duration_ns);
    put_call(source, &call);
    return LINE_READ;
}

#define OS_CALLS(family_name, take)                                                                \
    .name = (family_name), .files = family_name ".data", .sides = ON_HOST, .stands_alone = true,   \
    .state_size = sizeof(struct state), LINES(take, .detects_cut_lines = true)

const struct family host_syscall_family = {OS_CALLS("host_syscall", take_system_call)};
const struct family host_pthreadcall_family = {OS_CALLS("host_pthreadcall", take_pthread_call)};
