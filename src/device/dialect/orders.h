/* Orders and scopes of atomics and fences. Their values differ, so that swapping the two does not compile. */
#ifndef RD_DIALECT_ORDERS_H
#define RD_DIALECT_ORDERS_H

enum { RD_RELAXED, RD_ACQUIRE, RD_RELEASE, RD_ACQ_REL, RD_SEQ_CST, RD_SUB_GROUP, RD_GROUP, RD_DEVICE, RD_SYSTEM };

#endif
