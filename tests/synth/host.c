/* The host's dictionaries, record headers and calls. */
#include <inttypes.h>

#include "capture.h"

enum { HOST_MAGIC = 0x5A5A, CALL_SIZE = 40, HEADER_SIZE = 24 };

static void add_line(struct capture *capture, const char *dictionary, char *line)
{
    const bool was_unaging = capture->unaging;
    const size_t size = strlen(line);
    capture->unaging = true;
    family_write(host_family(capture, dictionary), line, size);
    capture->unaging = was_unaging;
    free(line);
}

void type_declare(struct capture *capture, const struct type *type)
{
    if (!map_put(&capture->types, map_pair(type->level, type->number), capture))
        add_line(capture, "additional.type_info_dic",
                 xformat("%d_%" PRIu32 ":%s\n", (int)type->level, type->number, type->name));
}

uint64_t name_hash(const char *text)
{
    uint32_t high = 0, low = 0;
    for (; *text; text++) {
        high = high * 29 + (uint8_t)*text;
        low = low * 131 + (uint8_t)*text;
    }
    return (uint64_t)high << 32 | low;
}

void name_declare(struct capture *capture, const char *text)
{
    add_line(capture, "additional.hash_dic", xformat("%" PRIu64 ":%s\n", name_hash(text), text));
}

uint64_t name_key(struct capture *capture, const char *text)
{
    const uint64_t key = name_hash(text);
    if (!map_put(&capture->names, key, capture))
        name_declare(capture, text);
    return key;
}

static char *begin_record(struct capture *capture, const char *family, size_t size,
                          const struct type *type)
{
    type_declare(capture, type);
    char *const record = family_add(host_family(capture, family), size);
    store_u16(record, HOST_MAGIC);
    store_u16(record + 2, (uint16_t)type->level);
    store_u32(record + 4, type->number);
    store_u32(record + 8, capture->thread);
    return record;
}

char *host_record(struct capture *capture, const char *family, size_t size, const struct type *type)
{
    char *const record = begin_record(capture, family, size, type);
    store_u32(record + 12, HEADER_SIZE);
    store_u64(record + 16, counter_ticks(&capture->counter, capture->now_ns));
    return record;
}

struct call call_begin(struct capture *capture, const struct type *type)
{
    const struct call call = {.type = type, .start_ns = capture->now_ns};
    capture_spend(capture, rng_between(&capture->rng, 1000, 3000));
    return call;
}

static const char *level_name(enum level level)
{
    switch (level) {
    case LEVEL_RUNTIME:
        return "runtime";
    case LEVEL_COMMUNICATION:
        return "communication";
    case LEVEL_NODE:
        return "node";
    case LEVEL_MODEL:
        return "model";
    case LEVEL_ACL:
        return "acl";
    }
    return NULL;
}

static void tell_call(const struct capture *capture, const struct call *call)
{
    if (!truth_begin("call"))
        return;
    truth_span(&capture->counter, call->start_ns, capture->now_ns);
    truth_string("name", call->type->level == LEVEL_COMMUNICATION ? call->item : call->type->name);
    truth_string("level", level_name(call->type->level));
    truth_string("item", call->item);
    truth_int("thread", capture->thread);
    truth_end();
}

void call_end(struct capture *capture, const struct call *call)
{
    capture_spend(capture, rng_between(&capture->rng, 1000, 4000));
    char *const record = begin_record(capture, "api_event.data", CALL_SIZE, call->type);
    store_u32(record + 12, call->request);
    store_u64(record + 16, counter_ticks(&capture->counter, call->start_ns));
    store_u64(record + 24, counter_ticks(&capture->counter, capture->now_ns));
    store_u64(record + 32, call->item_key);
    tell_call(capture, call);
    capture_spend(capture, 200);
}
