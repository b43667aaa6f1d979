/*
 * For each kind `x` of kinds.def:
 *
 *     struct x                      the record; every field is one 8-byte slot
 *     KIND_X                        its id
 *     x_blank                       a record with every field absent, to start from
 *     as_x(record)                  the cast from a record that is known to be one
 *
 * An absent INT or BOOL is ABSENT, an absent REAL is NaN, an absent STRING is null.
 * A present BOOL is 0 or 1, so ask `field == true`.
 *
 * A record that was read may be longer than its struct (see record.h). Copying the struct
 * alone cuts those fields off and leaves a false width: use record_copy().
 */
#ifndef STREAM_KINDS_H
#define STREAM_KINDS_H

#include <stdint.h>

#include "base/number.h"
#include "base/text.h"

struct record {
    uint32_t kind;  /* an id for kind_get() */
    uint32_t width; /* the number of slots that follow */
};

#define KIND(name, NAME, traits, about) KIND_##NAME,
#define FIELD(type, c_type, blank, field, about)
#define END
enum kind_id {
#include "stream/kinds_expand.h"
    KINDS_DECLARED
};

#define KIND(name, NAME, traits, about)                                                            \
    struct name {                                                                                  \
        struct record head;
#define FIELD(type, c_type, blank, field, about) c_type field;
#define END                                                                                        \
    }                                                                                              \
    ;
#include "stream/kinds_expand.h"

/*
 * The blanks are in the header, so that the compiler knows the size of a record made from one. Each
 * source file has its own copies, so do not compare their addresses across files.
 */
#define KIND(name, NAME, traits, about)                                                            \
    static const struct name name##_blank = {{KIND_##NAME, sizeof(struct name) / 8 - 1},
#define FIELD(type, c_type, blank, field, about) blank,
#define END                                                                                        \
    }                                                                                              \
    ;
#include "stream/kinds_expand.h"

#define KIND(name, NAME, traits, about)                                                            \
    static inline const struct name *as_##name(const struct record *record)                        \
    {                                                                                              \
        return (const struct name *)record;                                                        \
    }
#define FIELD(type, c_type, blank, field, about)
#define END
#include "stream/kinds_expand.h"

#endif
