#include <stdlib.h>

#include "base/sizes.h"
#include "io/table.h"
#include "support/harness.h"

/* Without a zero after it, so that a sanitizer sees any read past the end. */
static rd_bytes copy_of(const char *text, size_t size) {
    char *copy = malloc(size + !size);
    assert_non_null(copy);
    return (rd_bytes){memcpy(copy, text, size), (int64_t)size, false};
}

/* `expected` has "LINE[field][field] " for each row. */
static void assert_rows(const char *text, size_t size, char separator, const char *expected) {
    rd_bytes bytes = copy_of(text, size);
    rd_table table;
    char seen[256] = "", *at = seen;
    OK(rd_table_open("t", &bytes, separator, &table));
    while (rd_table_next(&table) == RADDLE_OK && table.count > 0) {
        at += sprintf(at, "%d", (int)table.row.line);
        for (int64_t i = 0; i < table.count; i++) {
            *at++ = '[';
            at += rd_field_copy(&table.fields[i], at);
            *at++ = ']';
        }
        *at++ = ' ';
    }
    assert_string_equal(seen, expected);
    rd_table_close(&table);
    rd_bytes_release(&bytes);
}

#define ROWS(literal, separator, expected) assert_rows(literal, sizeof(literal) - 1, separator, expected)

TEST(lines_and_fields) {
    ROWS("", ',', "");
    ROWS("a,b\r\n\r\n , \nc,\rd", ',', "1[a][b] 4[c][] 5[d] ");
    ROWS(" a , b\t,", ',', "1[a][b][] ");
    ROWS("a b\t\tc\n", '\t', "1[a b][][c] ");
    ROWS("  a \t b  \n \n c", RD_BLANKS, "1[a][b] 3[c] ");
}

TEST(quotes) {
    ROWS("\"a,b\", \"c\"\"d\" ,\"\"", ',', "1[a,b][c\"d][] ");
    ROWS("\"a\r\nb\",1\nc,2", ',', "1[a\r\nb][1] 3[c][2] ");
    ROWS("\"a,1\nb\"c,2\"", ',', "1[\"a][1] 2[b\"c][2\"] ");
    ROWS("\" 1\nx\" 2\n\"a b\" 3", RD_BLANKS, "1[\"][1] 2[x\"][2] 3[a b][3] ");
    ROWS("\"\t1\nx\"\t2\n\"", '\t', "1[\"][1] 2[x\"][2] 3[\"] ");
}

TEST(encodings) {
    ROWS("\xef\xbb\xbfx,1\n\x1a", ',', "1[x][1] ");
    ROWS("\xff\xfe\xe9\0,\0z\0", ',', "1[\u00e9][z] ");
    ROWS("\xfe\xff\0\xe9\0,\0z", ',', "1[\u00e9][z] ");
    rd_table table;
    rd_bytes cut = copy_of("\xff\xfez\0z", 5), binary = copy_of("1,\0", 3);
    FAILS(rd_table_open("t", &cut, ',', &table), RADDLE_BAD_FILE, "from byte 4");
    FAILS(rd_table_open("t", &binary, ',', &table), RADDLE_BAD_FILE, "zero bytes");
    rd_bytes_release(&cut);
    rd_bytes_release(&binary);
}

TEST(separators_are_found) {
    ROWS("1,2", 0, "1[1][2] ");
    ROWS("1, 2, 3", 0, "1[1][2][3] ");
    ROWS("1,5;2,5", 0, "1[1,5][2,5] ");
    ROWS("1,5 2,5", 0, "1[1,5][2,5] ");
    ROWS("1|2", 0, "1[1][2] ");
    ROWS("item 12\t1\t2", 0, "1[item 12][1][2] ");
    ROWS("12\t0.5 0.25", 0, "1[12][0.5][0.25] ");
    ROWS("Run 7\n# 1 2 3 4 5\n1,2", 0, "1[Run 7] 2[# 1 2 3 4 5] 3[1][2] ");
}

TEST(excerpts_are_short_and_printable) {
    assert_string_equal(rd_field_excerpt(&(rd_field){"a\n\033b", 4, false}).text, "a  b");
    const char *text = "0123456789012345678901234567890123456789012\u00e9 and more";
    assert_string_equal(rd_field_excerpt(&(rd_field){text, (int64_t)strlen(text), false}).text,
                        "0123456789012345678901234567890123456789012...");
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(lines_and_fields), cmocka_unit_test(quotes),
                                       cmocka_unit_test(encodings), cmocka_unit_test(separators_are_found),
                                       cmocka_unit_test(excerpts_are_short_and_printable)};
    return cmocka_run_group_tests(tests, NULL, NULL) != 0;
}
