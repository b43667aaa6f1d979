#include "base/json.h"
#include "stream/codec/ndjson.h"

void ndjson_put_value(struct buffer *out, struct value value)
{
    switch (value.type) {
    case TYPE_INT:
        put_int(out, value.as.integer);
        break;
    case TYPE_REAL:
        put_real(out, value.as.real + 0.0);
        break;
    case TYPE_STRING:
        json_put_text(out, value.as.text);
        break;
    case TYPE_BOOL:
        buffer_add_string(out, value.as.integer ? "true" : "false");
        break;
    case TYPE_JSON:
        buffer_add_text(out, value.as.text);
        break;
    default:
        buffer_add_string(out, "null");
    }
}

void ndjson_put(struct buffer *out, const struct record *record)
{
    const struct kind *const kind = kind_get(record->kind);
    buffer_add_string(out, "{\"kind\":");
    json_put_text(out, kind->name);
    for (uint32_t slot = 0; slot < record->width; slot++) {
        const struct value value = {kind->fields[slot].type, record_slots(record)[slot]};
        if (slot_is_absent(value.type, value.as))
            continue;
        buffer_add_string(out, ",\"");
        json_put_inside(out, kind->fields[slot].name);
        buffer_add_string(out, "\":");
        ndjson_put_value(out, value);
    }
    buffer_add_string(out, "}\n");
}
