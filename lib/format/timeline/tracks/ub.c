/* The Ub process: the bandwidth of each port of the Unified Bus. */
#include "format/timeline/tracks/counters.h"

// clang-format off
COUNTER_TRACK(ub, KIND_UB, "Ub", 33,
    {"UB Port{port:3}", {{"bandwidth_rx(MB/s)", "rx_bytes_per_s", AS_MIB},
                         {"bandwidth_tx(MB/s)", "tx_bytes_per_s", AS_MIB}}});
// clang-format on
