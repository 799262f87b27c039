#include "graph/formats/edge_words.h"

#include <string.h>

/* Each list has a space before and after every word. */
static const char *const role_words[RD_ROLES] = {
    [RD_FROM] = " source src from origin start sender vector ",
    [RD_TO] = " target tgt dst dest destination to end receiver recipient neighbour neighbor ",
    [RD_WEIGHT] = " weight weights wt w cost distance dist length len value capacity ",
    [RD_DIRECTION] = " type "};
static const char end_words[] = "  id node nodeid vertex vertexid name ";

static bool is_listed(const char *list, const char *word, size_t length) {
    for (const char *at = list; at[1]; at = strchr(at + 1, ' '))
        if (strncmp(at + 1, word, length) == 0 && at[1 + length] == ' ') return true;
    return false;
}

int rd_role_of_column(const rd_field *name) {
    char word[32]; /* its letters and digits in lower case, without any "(unit)" */
    size_t length = 0;
    for (int64_t i = 0; i < name->length && name->text[i] != '(' && name->text[i] != '['; i++) {
        const unsigned char c = (unsigned char)name->text[i], lower = c | 0x20;
        if (length + 1 == sizeof word) return RD_ROLES;
        if ((lower >= 'a' && lower <= 'z') || (c >= '0' && c <= '9') || c > 0x7f) word[length++] = (char)lower;
    }
    word[length] = '\0';
    for (int role = RD_FROM; role <= RD_TO; role++)
        for (size_t cut = 1; cut <= length; cut++)
            if (is_listed(role_words[role], word, cut) && is_listed(end_words, word + cut, length - cut)) return role;
    if (is_listed(role_words[RD_WEIGHT], word, length) || strcmp(word, "edgeweight") == 0) return RD_WEIGHT;
    return is_listed(role_words[RD_DIRECTION], word, length) ? RD_DIRECTION : RD_ROLES;
}

int64_t rd_stem_of_pair(const rd_field *first, const rd_field *second) {
    const int64_t stem = first->length - 1;
    if (stem < 2 || second->length != first->length || memcmp(first->text, second->text, (size_t)stem) != 0) return 0;
    const char last = first->text[stem];
    return (last == '1' || last == 'a' || last == 'A') && second->text[stem] == last + 1 ? stem : 0;
}
