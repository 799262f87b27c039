/* One step of each_type.h. */
#include BODY

#undef TYPE
#undef REAL
#undef REAL_BITS
#undef IS_COMPLEX
#undef LETTER
#undef TO_REAL
#undef BY_REAL
