#include "stream/kind.h"

#include "base/memory.h"

_Static_assert(sizeof(union slot) == 8 && sizeof(void *) == 8, "a slot is 8 bytes");

/* A row with no type opens a kind; the rows after it are its fields. */
static const struct declaration {
    const char *name;
    uint32_t type, traits;
} declarations[] = {
#define KIND(name, NAME, traits, about) {#name, 0, traits},
#define FIELD(type, c_type, blank, field, about) {#field, type, 0},
#define END
#include "stream/kinds_expand.h"
};

static struct kind *kinds[KINDS_MAX];
static uint32_t known;

static void check_name(const struct text *name)
{
    if (name->size > NAME_MAX_SIZE)
        fatal("the name '%.40s...' is over the limit of %d bytes", name->bytes, NAME_MAX_SIZE);
}

static struct kind *add_kind(const struct text *name, uint32_t traits)
{
    check_name(name);
    if (known == KINDS_MAX)
        fatal("kind '%s' is over the limit of %d kinds", name->bytes, KINDS_MAX);
    const struct kind kind = {.name = name,
                              .id = known,
                              .traits = traits,
                              .start_slot = NO_SLOT,
                              .duration_slot = NO_SLOT};
    return kinds[known++] = xmemdup(&kind, sizeof kind);
}

static void declare_kinds(void)
{
    struct kind *kind = NULL;
    for (size_t i = 0; i < COUNT_OF(declarations); i++) {
        const struct declaration *const row = &declarations[i];
        if (!kind || !row->type)
            kind = add_kind(text_of(row->name), row->traits);
        else
            kind->declared_count = kind_slot(kind, text_of(row->name), (enum type)row->type) + 1;
    }
}

uint32_t kind_count(void)
{
    if (!known)
        declare_kinds();
    return known;
}

struct kind *kind_get(uint32_t id)
{
    return id < kind_count() ? kinds[id] : NULL;
}

static struct kind *find(const struct text *name)
{
    for (uint32_t id = 0; id < kind_count(); id++) {
        if (text_equal(kinds[id]->name, name))
            return kinds[id];
    }
    return NULL;
}

struct kind *kind_find(const char *name)
{
    return find(text_of(name));
}

struct kind *kind_named(const struct text *name)
{
    struct kind *const kind = find(name);
    return kind ? kind : add_kind(name, 0);
}

uint32_t kind_find_slot(const struct kind *kind, const struct text *name)
{
    const uint32_t *const slot = map_get(&kind->slots_by_name, name->hash);
    if (!slot)
        return NO_SLOT;
    if (text_equal(kind->fields[*slot].name, name))
        return *slot;
    for (uint32_t i = 0; i < kind->field_count; i++) { /* two names share a hash */
        if (text_equal(kind->fields[i].name, name))
            return i;
    }
    return NO_SLOT;
}

static union slot absent_slot(enum type type)
{
    if (type == TYPE_REAL)
        return (union slot){.real = ABSENT_REAL};
    return type_is_text(type) ? (union slot){.text = NULL} : (union slot){.integer = ABSENT};
}

uint32_t kind_slot(struct kind *kind, const struct text *name, enum type type)
{
    uint32_t last = NO_SLOT;
    for (uint32_t at = kind_find_slot(kind, name); at != NO_SLOT; at = kind->fields[at].namesake) {
        if (kind->fields[at].type == type)
            return at;
        last = at;
    }
    check_name(name);
    if (kind->field_count == FIELDS_MAX)
        fatal("field '%s' is over the limit of %d fields in kind '%s'", name->bytes, FIELDS_MAX,
              kind->name->bytes);

    const uint32_t slot = kind->field_count;
    kind->blank = array_extend(kind->blank, slot, sizeof *kind->blank);
    kind->blank[slot] = absent_slot(type);
    *APPEND(kind->fields, kind->field_count) = (struct field){name, type, NO_SLOT};
    if (last != NO_SLOT)
        kind->fields[last].namesake = slot;
    if (!map_get(&kind->slots_by_name, name->hash))
        map_put(&kind->slots_by_name, name->hash, xmemdup(&slot, sizeof slot));
    if (type == TYPE_INT && text_is(name, "start_ns"))
        kind->start_slot = slot;
    if (type == TYPE_INT && text_is(name, "duration_ns"))
        kind->duration_slot = slot;
    return slot;
}
