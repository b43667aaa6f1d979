/* Numbers that the PyTorch profiler's database uses. */
#ifndef MODEL_TORCH_DATABASE_H
#define MODEL_TORCH_DATABASE_H

/* The type of a row of PYTORCH_API. */
enum { TORCH_API_OP = 50001, TORCH_API_QUEUE = 50002, TORCH_API_PYTHON_CALL = 50003 };

/* Added to PyTorch's own numbers in CONNECTION_IDS, to keep them apart from CANN's. */
enum { TORCH_FIRST_CONNECTION = 5 << 28 };

#endif
