/* The memory that a kind of index takes, before there is one to measure. */
#ifndef RD_SEARCH_FOOTPRINT_H
#define RD_SEARCH_FOOTPRINT_H

#include "search/recipe.h"

/* An index of `rows` vectors holds at least so many. */
double rd_least_bytes(const rd_recipe *recipe, int64_t rows);

/* About the most that a pipeline holds while it is trained, and takes them all at once. */
double rd_building_bytes(const rd_recipe *recipe, int64_t rows);

/* About how much more it holds while it is trained on so many rows, or takes so many more. */
double rd_training_bytes(const rd_recipe *recipe, int64_t rows);
double rd_growth_bytes(const rd_recipe *recipe, int64_t rows);

/* About the size of its largest buffer. */
double rd_largest_array_bytes(const rd_recipe *recipe, int64_t rows);

#endif
