/* The dialect's integer types. Host code includes this for the structs that it shares with kernels. */
#ifndef RD_DIALECT_TYPES_H
#define RD_DIALECT_TYPES_H

/* Every target is LP64. */
typedef signed char i8;
typedef unsigned char u8;
typedef unsigned short u16;
typedef int i32;
typedef unsigned int u32;
typedef long i64;
typedef unsigned long u64;

#endif
