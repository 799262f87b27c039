/* The outcomes that C11's memory model allows a litmus test. */
#ifndef RD_ORDERING_MODEL_H
#define RD_ORDERING_MODEL_H

#include "ordering/litmus/catalog.h"

void rd_model_outcomes(const rd_litmus_program *program, bool allowed[RD_OUTCOMES]);

#endif
