/* Expands kinds.def once with the includer's KIND, FIELD and END, and then undefines them. */

#define INT(field, about) FIELD(TYPE_INT, int64_t, ABSENT, field, about)
#define BOOL(field, about) FIELD(TYPE_BOOL, int64_t, ABSENT, field, about)
#define REAL(field, about) FIELD(TYPE_REAL, double, ABSENT_REAL, field, about)
#define STRING(field, about) FIELD(TYPE_STRING, const struct text *, NULL, field, about)

#include "stream/kinds.def"

#undef INT
#undef BOOL
#undef REAL
#undef STRING
#undef KIND
#undef FIELD
#undef END
