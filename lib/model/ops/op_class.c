#include "model/ops/op_class.h"

#include <ctype.h>
#include <fnmatch.h>

#include "base/memory.h"
#include "base/recent.h"
#include "model/ops/type_in_name.h"

enum { WORD_MAX = 512, PATTERN_MAX = 64 };

static const struct category_row {
    bool is_for_kernels;
    enum op_category category;
    const char *patterns;
} category_rows[] = {
#define KERNELS(category, patterns) {true, CATEGORY_##category, patterns},
#define TYPES(category, patterns) {false, CATEGORY_##category, patterns},
#include "model/ops/categories.def"
#undef KERNELS
#undef TYPES
};

const struct text *category_name(enum op_category category)
{
    static const char *const names[CATEGORIES] = {
        "other",  "matmul", "attention", "conv",      "norm", "elementwise",
        "reduce", "layout", "embedding", "optimizer", "moe",  "communication"};
    static const struct text *texts[CATEGORIES];
    return texts[category] ? texts[category] : (texts[category] = text_of(names[category]));
}

/* The form in which names are compared with patterns. */
struct plain_word {
    char bytes[WORD_MAX];
    size_t size;
};

static void drop_version(struct plain_word *word)
{
    if (word->size > 2 && word->bytes[word->size - 2] == 'v' &&
        isdigit((unsigned char)word->bytes[word->size - 1]))
        word->bytes[word->size -= 2] = '\0';
}

static struct plain_word plain_word_of(const char *name)
{
    struct plain_word word = {0};
    for (; *name && word.size < WORD_MAX - 1; name++) {
        if (*name != '_')
            word.bytes[word.size++] = (char)tolower((unsigned char)*name);
    }
    drop_version(&word);
    return word;
}

static bool word_matches(const char *word, const char *patterns)
{
    for (size_t size; (size = strcspn(patterns, " ")); patterns += size + (patterns[size] == ' ')) {
        char pattern[PATTERN_MAX] = "";
        memcpy(pattern, patterns, MIN(size, sizeof pattern - 1));
        if ((*pattern == '*' || *pattern == *word) && fnmatch(pattern, word, 0) == 0)
            return true;
    }
    return false;
}

bool type_matches(const struct text *type, const char *patterns)
{
    return type && word_matches(plain_word_of(type->bytes).bytes, patterns);
}

static enum op_category find_row(const char *word, bool is_kernel)
{
    for (size_t i = 0; i < COUNT_OF(category_rows); i++) {
        const struct category_row *const row = &category_rows[i];
        if (row->is_for_kernels == is_kernel && word_matches(word, row->patterns))
            return row->category;
    }
    return CATEGORY_OTHER;
}

/* Reduces a variant of an op, such as ReluGrad or ForeachAddList, to the op. */
static const char *without_affixes(struct plain_word *word)
{
    static const char *const prefixes[] = {"inplace", "foreach", "native"};
    static const char *const suffixes[] = {"operation", "backward", "grad",  "inplace",
                                           "list",      "scalar",   "tensor"};
    for (size_t i = 0; i < COUNT_OF(suffixes); i++) {
        const size_t size = strlen(suffixes[i]);
        if (word->size > size && strcmp(word->bytes + word->size - size, suffixes[i]) == 0)
            word->bytes[word->size -= size] = '\0';
    }
    drop_version(word);
    for (size_t i = 0; i < COUNT_OF(prefixes); i++) {
        if (strncmp(word->bytes, prefixes[i], strlen(prefixes[i])) == 0)
            return word->bytes + strlen(prefixes[i]);
    }
    return word->bytes;
}

static enum op_category category_of_type(const struct text *type)
{
    static struct recent known;
    const enum op_category *const cached = recent_get(&known, type->hash);
    if (cached)
        return *cached;
    struct plain_word word =
        plain_word_of(type->bytes + (text_starts_with(type, "aten::") ? strlen("aten::") : 0));
    enum op_category category = find_row(word.bytes, false);
    if (!category)
        category = find_row(without_affixes(&word), false);
    recent_put(&known, type->hash, &category, sizeof category);
    return category;
}

static bool is_known_type(const struct text *type)
{
    return category_of_type(type) != CATEGORY_OTHER;
}

struct name_class {
    const struct text *base_type;
    enum op_category category;
};

static struct name_class class_of_name(const struct text *name)
{
    static struct recent known;
    const struct name_class *const cached = recent_get(&known, name->hash);
    if (cached)
        return *cached;
    struct name_class class = {type_in_name(name, is_known_type), CATEGORY_OTHER};
    if (!text_starts_with(name, "aclnn") && !strchr(name->bytes, '/'))
        class.category = find_row(plain_word_of(name->bytes).bytes, true);
    if (!class.category)
        class.category = category_of_type(class.base_type);
    recent_put(&known, name->hash, &class, sizeof class);
    return class;
}

/* Exports of level 0 write N/A for the type. */
static bool has_op_type(const struct task *task)
{
    return task->op_type && task->op_type->size && !text_is(task->op_type, "N/A");
}

const struct text *task_base_type(const struct task *task)
{
    if (task->base_type)
        return task->base_type;
    if (has_op_type(task))
        return task->op_type;
    return task->name ? class_of_name(task->name).base_type : NULL;
}

enum op_category task_category(const struct task *task)
{
    for (enum op_category stated = 0; task->category && stated < CATEGORIES; stated++) {
        if (task->category->hash == category_name(stated)->hash)
            return stated;
    }
    if (task_is_op(task) && !task_computes(task))
        return CATEGORY_COMMUNICATION;
    /* The template arguments of a GPU kernel say more than its type. */
    const bool goes_by_name = task->name && (!has_op_type(task) || strchr(task->name->bytes, '<'));
    enum op_category category = goes_by_name ? class_of_name(task->name).category : CATEGORY_OTHER;
    if (!category && has_op_type(task))
        category = category_of_type(task->op_type);
    if (!category && text_starts_with(task->torch_op, "aten::"))
        category = category_of_type(task->torch_op);
    return category;
}
