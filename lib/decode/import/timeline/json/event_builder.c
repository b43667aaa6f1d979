#include "decode/import/timeline/json/event_builder.h"

#include "base/json.h"
#include "base/memory.h"

enum {
    FIELDS_WANTED = 256, /* every record pays for every field */
    ID_DIGITS = 15,
    TEXT_SIZE_MAX = TEXT_MAX / 4, /* fixing bad UTF-8 may make it four times as long */
};

static void add(struct event_builder *event_builder, uint32_t slot, union slot value)
{
    parsed_event_add(&event_builder->event, slot, value);
}

static const struct text *text_from(struct event_builder *event_builder, const char *bytes,
                                    size_t size)
{
    if (size <= TEXT_SIZE_MAX)
        return text_intern(bytes, size);
    event_builder->problem = "has a value of over 256 KiB";
    return TEXT("");
}

static struct value real_from(struct token token)
{
    char digits[40] = {0};
    if (token.size >= sizeof digits)
        return (struct value){0};
    memcpy(digits, token.bytes, token.size);
    const double real = strtod(digits, NULL);
    return (struct value){isfinite(real) ? TYPE_REAL : 0, {.real = real}};
}

/* A number that is out of range is kept as its text. */
ALWAYS_INLINE struct value value_from(struct event_builder *event_builder, struct token token)
{
    int64_t integer;
    if (token.type == TOKEN_INTEGER && parse_decimal(token.bytes, token.size, 0, &integer, NULL))
        return (struct value){TYPE_INT, {.integer = integer}};
    if (token.type == TOKEN_TRUE || token.type == TOKEN_FALSE)
        return (struct value){TYPE_BOOL, {.integer = token.type == TOKEN_TRUE}};
    const struct value real = token.type == TOKEN_REAL ? real_from(token) : (struct value){0};
    if (real.type)
        return real;
    return (struct value){token.type == TOKEN_STRING ? TYPE_STRING : TYPE_JSON,
                          {.text = text_from(event_builder, token.bytes, token.size)}};
}

/* NO_SLOT if there is no room for another field. */
static uint32_t find_slot(const struct key *key, enum type type)
{
    struct kind *const kind = kind_get(KIND_EVENT);
    if (!key->is_kept || strlen(key->bytes) != key->size)
        return NO_SLOT;
    const struct text *const name =
        text_format("%s.%s", key->is_argument ? EVENT_ARGUMENTS : EVENT_OTHERS, key->bytes);
    const bool has_room =
        kind->field_count < FIELDS_WANTED || kind_find_slot(kind, name) != NO_SLOT;
    return has_room && kind->field_count < FIELDS_MAX / 2 && name->size <= NAME_MAX_SIZE
               ? kind_slot(kind, name, type)
               : NO_SLOT;
}

void token_put(struct buffer *out, struct token token)
{
    if (token.type != TOKEN_STRING) {
        buffer_add(out, token.bytes, token.size);
        return;
    }
    buffer_add_char(out, '"');
    if (token.size <= TEXT_SIZE_MAX)
        json_put_inside(out, text_intern(token.bytes, token.size));
    else /* too long to be kept, as the buffer will now show */
        buffer_add(out, token.bytes, token.size);
    buffer_add_char(out, '"');
}

static void add_field(struct event_builder *event_builder, struct token token)
{
    struct key *const key = event_builder->keys.current;
    const struct value value = value_from(event_builder, token);
    if (!key->slots[value.type])
        key->slots[value.type] = find_slot(key, value.type);
    if (key->slots[value.type] != NO_SLOT && parsed_event_has_room(&event_builder->event)) {
        add(event_builder, key->slots[value.type], value.as);
        return;
    }
    struct buffer *const overflow = &event_builder->overflow[key->is_argument];
    if (overflow->size > TEXT_SIZE_MAX)
        return;
    buffer_add_char(overflow, overflow->size ? ',' : '{');
    token_put(overflow, token_of(TOKEN_STRING, key->bytes, key->size));
    buffer_add_char(overflow, ':');
    token_put(overflow, token);
}

static struct owner owner_from(struct event_builder *event_builder, struct token token)
{
    int64_t number = 0;
    bool is_integer = false;
    if (parse_decimal(token.bytes, token.size, 0, &number, &is_integer) && is_integer)
        return (struct owner){number, NULL};
    return (struct owner){ABSENT, text_from(event_builder, token.bytes, token.size)};
}

static bool keep(struct buffer *buffer, struct token token)
{
    buffer->size = 0;
    buffer_add(buffer, token.bytes, token.size);
    return true;
}

/* Returns false if the value is not what the format has there. */
static bool take_known(struct event_builder *event_builder, struct token token)
{
    struct parsed_event *const event = &event_builder->event;
    const enum role role = event_builder->keys.current->role;
    const bool is_string = token.type == TOKEN_STRING;
    if (!is_string && token.type != TOKEN_INTEGER && token.type != TOKEN_REAL)
        return token.type == TOKEN_JSON && token.bytes[0] == 'n'; /* null means absent */
    switch (role) {
    case NAME:
        return event_builder->has_name = keep(&event_builder->name, token);
    case PHASE:
        event->phase = text_from(event_builder, token.bytes, token.size);
        return true;
    case CATEGORY:
        if (parsed_event_has_room(event))
            add(event_builder, EVENT_SLOT(category),
                (union slot){.text = text_from(event_builder, token.bytes, token.size)});
        return true;
    case TIME:
        return parse_decimal(token.bytes, token.size, 3, &event->time_ns, NULL);
    case DURATION:
        return parse_decimal(token.bytes, token.size, 3, &event->duration_ns, NULL);
    case PID:
    case TID:
        *(role == PID ? &event->process : &event->thread) = owner_from(event_builder, token);
        return true;
    case ID:
        event_builder->id_is_quoted = is_string;
        return event_builder->has_id = keep(&event_builder->id, token);
    default:
        return false;
    }
}

void event_builder_value(struct event_builder *event_builder, struct token token)
{
    const enum role role = event_builder->keys.current->role;
    if (role == OTHER || role == ARGUMENTS)
        add_field(event_builder, token);
    else if (!take_known(event_builder, token))
        event_builder->problem = role == TIME || role == DURATION
                                     ? "has a time that is not a number or is out of range"
                                     : "has a name or an id of the wrong type";
}

bool event_builder_enter_arguments(struct event_builder *event_builder)
{
    if (event_builder->keys.current->role != ARGUMENTS)
        return false;
    if (parsed_event_has_room(&event_builder->event))
        add(event_builder, EVENT_SLOT(_has_args), (union slot){.integer = true});
    return true;
}

void event_builder_begin(struct event_builder *event_builder)
{
    struct parsed_event *const event = &event_builder->event;
    event->time_ns = event->duration_ns = ABSENT;
    event->process = event->thread = (struct owner){ABSENT, NULL};
    event->name = event->phase = NULL;
    event->count = 0;
    event_builder->problem = NULL;
    event_builder->has_name = event_builder->has_id = false;
    event_builder->overflow[0].size = event_builder->overflow[1].size = 0;
}

/* Each flow has an id of its own, often also at the end of its name; as numbers they cost nothing.
 */
static void add_id(struct event_builder *event_builder)
{
    const char *const digits = buffer_string(&event_builder->id);
    const size_t size = event_builder->id.size, high_size = size - MIN(size, ID_DIGITS);
    union slot low = {0}, high = {0};
    if (!size || strspn(digits, "0123456789") != size || (digits[0] == '0' && size > 1) ||
        high_size > ID_DIGITS) {
        add(event_builder, EVENT_SLOT(id_text),
            (union slot){.text = text_from(event_builder, digits, size)});
        return;
    }
    parse_decimal(digits + high_size, size - high_size, 0, &low.integer, NULL);
    add(event_builder, EVENT_SLOT(id), low);
    if (high_size && parse_decimal(digits, high_size, 0, &high.integer, NULL))
        add(event_builder, EVENT_SLOT(id_high), high);
    if (event_builder->id_is_quoted)
        add(event_builder, EVENT_SLOT(_id_is_quoted), (union slot){.integer = true});
    struct buffer *const name = &event_builder->name;
    if (event_builder->has_name && name->size > size &&
        memcmp(name->bytes + name->size - size, digits, size) == 0) {
        name->size -= size;
        add(event_builder, EVENT_SLOT(_name_has_id), (union slot){.integer = true});
    }
}

static void add_overflow(struct event_builder *event_builder, struct buffer *overflow,
                         const struct text *field)
{
    if (!overflow->size)
        return;
    buffer_add_char(overflow, '}');
    add(event_builder, kind_slot(kind_get(KIND_EVENT), field, TYPE_JSON),
        (union slot){.text = text_from(event_builder, overflow->bytes, overflow->size)});
}

void event_builder_end(struct event_builder *event_builder)
{
    if (event_builder->has_id)
        add_id(event_builder);
    if (event_builder->has_name)
        event_builder->event.name =
            text_from(event_builder, event_builder->name.bytes, event_builder->name.size);
    add_overflow(event_builder, &event_builder->overflow[false], TEXT(EVENT_OTHERS));
    add_overflow(event_builder, &event_builder->overflow[true], TEXT(EVENT_ARGUMENTS));
    if (!event_builder->event.phase)
        event_builder->problem = "has no \"ph\"";
}

void event_builder_free(struct event_builder *event_builder)
{
    keys_free(&event_builder->keys);
    buffer_free(&event_builder->name);
    buffer_free(&event_builder->id);
    buffer_free(&event_builder->overflow[0]);
    buffer_free(&event_builder->overflow[1]);
}
