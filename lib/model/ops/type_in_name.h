/* Finds an op's type in its name, for captures that have no types. */
#ifndef MODEL_OPS_TYPE_IN_NAME_H
#define MODEL_OPS_TYPE_IN_NAME_H

#include "base/text.h"

/*
 *   aclnnMul_TransposeAiCore_Transpose     Transpose
 *   trans_TransData_3, Conv2D12            TransData, Conv2D
 *   Default/network/MatMul-op7             MatMul
 *   void at::native::reduce_kernel<4>(T)   reduce_kernel
 *   my_own_kernel                          my_own_kernel
 *
 * A number at the end is removed only if `is_known` accepts what is left.
 */
const struct text *type_in_name(const struct text *name, bool (*is_known)(const struct text *type));

#endif
