/* What the name of a Python frame says, such as "main.py(375): train". */
#ifndef MODEL_HOST_FRAMES_H
#define MODEL_HOST_FRAMES_H

#include "base/text.h"

/* Whether it is Python code that is not part of Python itself or of PyTorch. */
bool frame_is_users(const char *frame);

/* Returns the innermost such frame in the `stack` of a torch_op, or null. */
const struct text *frame_of_user_in(const struct text *stack);

/* Makes "<built-in method item of Tensor object at 0xfffc>" one name for all tensors. */
const struct text *frame_without_address(const struct text *frame);

/* Whether it is the call that starts the backward pass. */
bool frame_starts_backward(const struct text *frame);

#endif
