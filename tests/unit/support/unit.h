/* What every unit test includes: cmocka, seeded random numbers, and the library's messages. */
#ifndef SUPPORT_UNIT_H
#define SUPPORT_UNIT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

/* The library has a fail() of its own; tests have fail_msg(). */
#undef fail
#undef fail_msg
#define fail_msg(...) (print_error(__VA_ARGS__), print_error("\n"), _fail(__FILE__, __LINE__))

/* The analyzer does not know that a failed assertion ends the test. */
#ifdef __clang_analyzer__
#undef assert_true
#undef assert_non_null
#define assert_true(condition) ((condition) ? (void)0 : __builtin_trap())
#define assert_non_null(pointer) assert_true(pointer)
#endif

/* Defines a test. List it in main() with UNIT(), which forgets earlier failures and reseeds. */
#define TEST(name) static void name(void **state __attribute__((unused)))
#define UNIT(name) cmocka_unit_test_setup(name, unit_setup)
int unit_setup(void **state);

/* The same sequence in every run, unless $PROFPIPE_SEED row set another. */
uint64_t random_word(void);
size_t random_below(size_t limit);

/* A new folder in $TMPDIR, to rmdir() and free(). */
char *new_folder(void);

/* What the library has reported, a line each, since the test began or forget_messages(). */
const char *messages(void);
void forget_messages(void); /* and any failure */

#define assert_contains(text, part) check_contains((text), (part), __FILE__, __LINE__)
void check_contains(const char *text, const char *part, const char *file, int line);

#endif
