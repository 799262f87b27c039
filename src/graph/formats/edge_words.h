/* What people call the columns of an edge list. */
#ifndef RD_GRAPH_FORMATS_EDGE_WORDS_H
#define RD_GRAPH_FORMATS_EDGE_WORDS_H

#include "graph/formats/edge_layout.h"

/* RD_FROM, RD_TO, RD_WEIGHT or RD_DIRECTION; RD_ROLES if the name says nothing. */
int rd_role_of_column(const rd_field *name);

/* Whether it is a word for a sort of vertex, such as "person" or "Friend_ID". */
bool rd_names_a_sort(const rd_field *name);

/* For names such as "gene1" and "gene2", or "Site A" and "Site B", how many bytes they share; else 0. */
int64_t rd_stem_of_pair(const rd_field *first, const rd_field *second);

#endif
