/* The framing of MindStudio Insight's visualize_data.bin, which is both read and written. */
#ifndef MODEL_INSIGHT_H
#define MODEL_INSIGHT_H

/* A block is its padded size in 8 bytes, its type, the padding's size, two marks, the payload. */
enum { INSIGHT_HEADER_SIZE = 12, INSIGHT_MARK = 0x5A };

enum insight_block { INSIGHT_SOURCE = 1, INSIGHT_TRACE = 2, INSIGHT_BASICS = 5 };

#endif
