/* Reads captures to the end, and says of each what is in it and whether it is whole. */
#ifndef DERIVE_INFO_SURVEY_H
#define DERIVE_INFO_SURVEY_H

#include "model/overview.h"
#include "stream/stage.h"

/* Called for each capture; then once more if the captures together have flaws. */
typedef void survey_report(void *context, const struct overview *overview);

/*
 * A flaw that is damage makes the exit status 3. Returns null, or why the only capture could not
 * be decoded, for the caller to fail() with once its report is out.
 */
const struct text *survey_run(struct words paths, survey_report *report, void *context);

#endif
