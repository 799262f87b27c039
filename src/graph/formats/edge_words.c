#include "graph/formats/edge_words.h"

#include <string.h>

/* Each list has a space before and after every word. */
static const char *const role_words[RD_ROLES] = {
    [RD_FROM] = " source src from origin start sender vector ",
    [RD_TO] = " target tgt dst dest destination to end receiver recipient neighbour neighbor ",
    [RD_WEIGHT] = " weight weights edgeweight wt w cost distance dist length len value capacity ",
    [RD_DIRECTION] = " type "};
static const char sort_words[] =
    " node vertex name id head tail parent child person friend user follower followee followed following contact "
    "member "
    "group employee manager boss author coauthor paper citing cited actor movie film item product customer page link "
    "url "
    "city airport station gene protein regulator package dependency caller callee task predecessor successor subject "
    "object word character ";
static const char end_words[] = "  id node nodeid vertex vertexid name ";

static bool is_listed(const char *list, const char *word, size_t length) {
    for (const char *at = list; at[1]; at = strchr(at + 1, ' '))
        if (strncmp(at + 1, word, length) == 0 && at[1 + length] == ' ') return true;
    return false;
}

/* A name's letters and digits in lower case, without any "(unit)". Empty if it is too long to be a known word. */
typedef struct {
    char text[32];
    size_t length;
} plain_word;

static plain_word plain(const rd_field *name) {
    plain_word word = {0};
    for (int64_t i = 0; i < name->length && name->text[i] != '(' && name->text[i] != '['; i++) {
        const unsigned char c = (unsigned char)name->text[i], lower = c | 0x20;
        if (word.length == sizeof word.text) return (plain_word){0};
        if ((lower >= 'a' && lower <= 'z') || (c >= '0' && c <= '9') || c > 0x7f)
            word.text[word.length++] = (char)lower;
    }
    return word;
}

static bool is_listed_with_ending(const char *list, const plain_word *word) {
    for (size_t cut = 1; cut <= word->length; cut++)
        if (is_listed(list, word->text, cut) && is_listed(end_words, word->text + cut, word->length - cut)) return true;
    return false;
}

int rd_role_of_column(const rd_field *name) {
    const plain_word word = plain(name);
    for (int role = RD_FROM; role < RD_ROLES; role++)
        if (role <= RD_TO ? is_listed_with_ending(role_words[role], &word)
                          : is_listed(role_words[role], word.text, word.length))
            return role;
    return RD_ROLES;
}

bool rd_names_a_sort(const rd_field *name) {
    const plain_word word = plain(name);
    return is_listed_with_ending(sort_words, &word) || rd_role_of_column(name) <= RD_TO;
}

int64_t rd_stem_of_pair(const rd_field *first, const rd_field *second) {
    const int64_t stem = first->length - 1;
    if (stem < 2 || second->length != first->length || memcmp(first->text, second->text, (size_t)stem) != 0) return 0;
    const char last = first->text[stem];
    return (last == '1' || last == 'a' || last == 'A') && second->text[stem] == last + 1 ? stem : 0;
}
