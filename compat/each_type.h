/* Includes the file that BODY names once for each of S, D, C and Z, and for H if WITH_HALF is defined.
 *
 * TYPE is the raddle_type, and REAL the C type of its parts. The other macros are the type's letters in a name:
 * LETTER as in dgemm and zgemm, TO_REAL as in dnrm2 and dznrm2, BY_REAL as in drot and zdrot.
 * The interface's SPELT(small, capital) chooses between two spellings. */
#define JOIN_EXPANDED(before, letters, after) before##letters##after
#define JOIN(before, letters, after) JOIN_EXPANDED(before, letters, after)

#define TYPE RADDLE_F32
#define REAL float
#define REAL_BITS 32
#define IS_COMPLEX 0
#define LETTER SPELT(s, S)
#define TO_REAL SPELT(s, S)
#define BY_REAL s
#include "one_type.h"

#define TYPE RADDLE_F64
#define REAL double
#define REAL_BITS 64
#define IS_COMPLEX 0
#define LETTER SPELT(d, D)
#define TO_REAL SPELT(d, D)
#define BY_REAL d
#include "one_type.h"

#define TYPE RADDLE_C32
#define REAL float
#define REAL_BITS 32
#define IS_COMPLEX 1
#define LETTER SPELT(c, C)
#define TO_REAL SPELT(sc, Sc)
#define BY_REAL cs
#include "one_type.h"

#define TYPE RADDLE_C64
#define REAL double
#define REAL_BITS 64
#define IS_COMPLEX 1
#define LETTER SPELT(z, Z)
#define TO_REAL SPELT(dz, Dz)
#define BY_REAL zd
#include "one_type.h"

#ifdef WITH_HALF
#define TYPE RADDLE_F16
#define REAL uint16_t
#define REAL_BITS 16
#define IS_COMPLEX 0
#define LETTER SPELT(h, H)
#define TO_REAL SPELT(h, H)
#include "one_type.h"
#endif
