/* Boils streams down to what a report shows. */
#ifndef DERIVE_HTML_DIGEST_H
#define DERIVE_HTML_DIGEST_H

#include "base/words.h"
#include "model/digest.h"

/* Reads the files, or stdin. Returns a digest for free(), or null after a failure. */
struct digest *digest_read(struct words paths);

#endif
