/* Turns a driver's lists of constants and functions into an enum, a table of pointers, and the names to load. */
#ifndef RD_DEVICE_DRIVER_TABLE_H
#define RD_DEVICE_DRIVER_TABLE_H

#define RD_AS_ENUMERATOR(name, value) name = (value),
#define RD_AS_MEMBER(result, name, parameters) result(*name) parameters; /* NOLINT(bugprone-macro-parentheses) */
#define RD_AS_SYMBOL(result, name, parameters) {#name, offsetof(RD_TABLE, name)}, /* define RD_TABLE first */

#endif
