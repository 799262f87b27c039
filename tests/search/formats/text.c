/* Text as people and their programs save it. */
#include "search/formats/expect.h"
#include "support/random.h"

static const char *text_file(const char *text) { return put("a.csv", text, (int64_t)strlen(text)); }

#define TEXT_GIVES(text, expected) GIVES(text_file(text), expected)
#define TEXT_REFUSED(text, words) REFUSED(text_file(text), words)
#define HEADER(answer) ((raddle_vector_file_options){.header = RADDLE_HEADER_##answer})
#define LABELS(list) ((raddle_vector_file_options){.label_columns = (list)})

TEST(the_same_vectors_however_saved) {
    const char *const forms[] = {"1.5,-2,3\n4,0.25,6\n",
                                 "\ufeff1.5,-2,3\r\n4,0.25,6",
                                 "x,y,z\r1.5,-2,3\r4,0.25,6\r",
                                 "\n\n1.5, -2, 3\n\n,,\n4, .25, +6\n  \n",
                                 "sep=;\nx;y;z\n1,5;-2;3\n4;0,25;6\n",
                                 "\"x\",\"y\",\"z\"\n\"1,5\",\"-2\",\"3\"\n\"4\",\"0,25\",\"6\"\n",
                                 "1,5\t-2\t3\n4\t0,25\t6\n",
                                 "1.5|-2|3\n4|0.25|6\n",
                                 "# x y z\n 1.5e+00  -2.0e+00\t3E0\n4.0 2.5e-01 6.0 \n",
                                 "My vectors\n1.5,-2,3\n4,0.25,6\n",
                                 "Run 7\n1.5 -2 3\n4 0.25 6\n",
                                 "Survey, second round\n1.5,-2,3\n4,0.25,6\n",
                                 "Report,,\nYear,2024,\n2024-01-31,,\n,,\nx,y,z\ncm,cm,kg\n1.5,-2,3\n4,0.25,6\n",
                                 "1.5,-2,3,\n4,0.25,6,\n",
                                 "1.5,-2,3,\n4,0.25,6\n",
                                 ",x,y,z\n,1.5,-2,3\n,4,0.25,6\n",
                                 "#X,Y,Z\n1.5,-2,3\n#7,8,9\n#-7,8,9\n# a remark\n4,0.25,6\n",
                                 "0,1,2\n1.5,-2.0,3.0\n4.0,0.25,6.0\n"};
    for (int i = 0; i < RD_COUNT(forms); i++) TEXT_GIVES(forms[i], "f32 1.5 -2 3|4 0.25 6");
    GIVES(PUT("no-ending", "\xff\xfe"
                           "1\0\t\0"
                           "2\0"),
          "f32 1 2");
}

TEST(labels) {
    TEXT_GIVES("a,1,2\nb,3,4\n", "f32 a:1 2|b:3 4");
    TEXT_GIVES("x,y,kind\n1,2,\"a, \"\"b\"\"\"\n3,4,\n5,6,c\n", "f32 a, \"b\":1 2|:3 4|c:5 6");
    TEXT_GIVES("ID,x,y\n7,1,2\n9,3,4\n", "f32 7:1 2|9:3 4");
    TEXT_GIVES("label,pixel0,pixel1\n7,0,255\n", "f32 7:0 255");
    TEXT_GIVES("user_id,town,x\n7,Oslo,1\n9,Bern,2\n", "f32 7 Oslo:1|9 Bern:2");
    TEXT_GIVES("#ff0000,255,0\n#00FF00,0,255\n", "f32 #ff0000:255 0|#00FF00:0 255");
    TEXT_GIVES("\"V1\" \"V2\"\n\"1\" 0.5 2\n\"2\" 3 4\n", "f32 1:0.5 2|2:3 4");
    GIVES_WITH(text_file("7,1,2,8\n9,3,4,6\n"), LABELS("1,4"), "f32 7 8:1 2|9 6:3 4");
    GIVES_WITH(text_file("id,x\n7,1\n"), LABELS("none"), "f32 7 1");
    GIVES_WITH(text_file("2024-01-31,1\n2024-02-01,2\n"), LABELS("1"), "f32 2024-01-31:1|2024-02-01:2");
    assert_non_null(strstr(shown("a.csv", LABELS("3")), "numbers from 1 to 2"));
}

TEST(word_vectors) {
    TEXT_GIVES("the 1 2\n, 3 4\n\" 5 6\n# 7 8\n2008 9 1\n. . . 2 3\nnan 4 5\n",
               "f32 the:1 2|,:3 4|\":5 6|#:7 8|2008:9 1|. . .:2 3|nan:4 5");
    TEXT_GIVES("2 2\n</s> 1 2 \nof 3 4 \n", "f32 </s>:1 2|of:3 4");
    TEXT_GIVES("2 2\n17 0.5 2\n4 3 4\n", "f32 17:0.5 2|4:3 4");
    TEXT_REFUSED("3 2\na 1 2\nb 3 4\n", "a.csv:1: this line promises 3 vectors, but 2 follow");
}

TEST(pandas) {
    TEXT_GIVES(",0,1\n0,5,6\n1,7,8\n", "f32 0:5 6|1:7 8");
    TEXT_GIVES(",x,y\n4,0.5,6\n", "f32 4:0.5 6");
    TEXT_GIVES(",0,1\ncat,5,6\n", "f32 cat:5 6");
    TEXT_GIVES(",Unnamed: 0,name,x\n0,0,cat,5\n1,1,dog,6\n", "f32 cat:5|dog:6");
    TEXT_GIVES("item,0,1\n31,5,6\n45,7,8\n", "f32 31:5 6|45:7 8");
    TEXT_GIVES("0,1,label\n5,6,cat\n", "f32 cat:5 6");
    TEXT_GIVES(",id\n0,70\n1,90\n", "f32 0:70|1:90");
}

TEST(what_could_be_read_two_ways_is_asked) {
    TEXT_REFUSED("0,1,2\n3,4,5\n", "a.csv:1: this row counts up from 0");
    GIVES_WITH("a.csv", HEADER(YES), "f32 3 4 5");
    GIVES_WITH("a.csv", HEADER(NO), "f32 0 1 2|3 4 5");
    TEXT_GIVES("0,1,2\n", "f32 0 1 2");
    TEXT_GIVES("0\n5\n", "f32 0|5");
    GIVES_WITH(text_file("Title\n400,500\n1,2\n"), HEADER(YES), "f32 1 2");
    assert_non_null(strstr(shown(text_file("x,y\n1,2\n"), HEADER(NO)), "a.csv:1: \"x\""));

    TEXT_REFUSED("0,0.5,1.5\n1,2.5,3.5\n2,4.5,5.5\n", "a.csv:1: the first column counts the rows");
    GIVES_WITH("a.csv", LABELS("1"), "f32 0:0.5 1.5|1:2.5 3.5|2:4.5 5.5");
    GIVES_WITH("a.csv", LABELS("none"), "f32 0 0.5 1.5|1 2.5 3.5|2 4.5 5.5");

    TEXT_REFUSED("1\t2\n1,500\t3\n", "a.csv:2: a comma before three digits");
    TEXT_REFUSED("1;2\n1.500;3\n", "a.csv:2: a point before three digits");
    TEXT_GIVES("1,500;2\n", "f32 1.5 2");
    TEXT_GIVES("1.500;2.250\n", "f32 1.5 2.25");
    TEXT_GIVES("1,500\t0,250\n", "f32 1.5 0.25");
    TEXT_REFUSED("1.5;2\n3,5;4\n", "a.csv:2: \"3,5\" has a comma, but a number on line 1 has a point");
}

TEST(no_row_or_column_is_dropped_quietly) {
    TEXT_REFUSED("1,2,3\n\n4,5\n", "a.csv:3: this row has 2 columns, but line 1 has 3");
    TEXT_REFUSED("1,2\n3,4,5\n6,7,8\n", "a.csv:1: this row has 2 columns, but line 2 has 3");
    TEXT_REFUSED("1,2\n3,4\n5,6,7\n", "a.csv:3: this row has 3 columns");
    TEXT_REFUSED("a,1\nb,1,2\nc,3,4\n", "a.csv:1: this row has 2 columns");
    TEXT_REFUSED("a 1 2\nb 1 2\nc 3 4 5\n", "a.csv:3: this row has 4 columns");
    TEXT_REFUSED("1,2,a\n3,4,b\n5,6", "a.csv:3: this row has 2 columns");
    TEXT_REFUSED("x,y\n1,5,2,5\n", "a.csv:1: this row has 2 columns, but line 2 has 4");
    TEXT_REFUSED("x,2,3\n4,5,6\n7,8,9\n", "a.csv:1: \"x\", in column 1, is not a number");
    TEXT_REFUSED("1,2\n3,x\n", "a.csv:2: \"x\", in column 2, is not a number");
    TEXT_REFUSED("1,,3\n4,5,6\n", "a.csv:1: column 2 has no value");
    TEXT_REFUSED("NA,NA\n4,5\n", "a.csv:1: column 1 has no value (\"NA\")");
    TEXT_REFUSED("1,NA\n2,NA\n3,4\n", "a.csv:1: column 2 has no value");
    TEXT_REFUSED("name,x,y\ncat,,\ndog,1,2\n", "a.csv:2: column 2 has no value");
    TEXT_REFUSED("1,2\n#DIV/0!,4\n", "a.csv:2: \"#DIV/0!\"");
    TEXT_REFUSED("1,2\n#NV,4\n", "a.csv:2: \"#NV\"");
    TEXT_REFUSED("1\n#VALUE!\n", "a.csv:2: \"#VALUE!\"");
    TEXT_REFUSED("1,12%\n2,15%\n", "a.csv:1: \"12%\"");
    TEXT_REFUSED("1,3 kg\n2,4 kg\n", "a.csv:1: \"3 kg\"");
    TEXT_REFUSED("id,v\n1,\"[0.5, 1e-05]\"\n", "a.csv:2: \"[0.5, 1e-05]\"");
    TEXT_REFUSED("text,v\nhi,\"[0.5,2]\"\n", "a.csv:2: \"[0.5,2]\" is not a number");
    TEXT_REFUSED("id,x\n1,2\n2,3\nTotal,5\n", "a.csv:4: this row is the total");
    TEXT_GIVES("a,2\nb,3\ntotal,7\n", "f32 a:2|b:3|total:7");
    TEXT_REFUSED("1,1e39\n", "a.csv:1: 1e39, in column 2, is too large");
    TEXT_REFUSED("x,y\n", "it holds no numbers");
}

TEST(faults_beyond_the_first_rows_are_found) {
    char text[4096], *at = text;
    for (int row = 0; row < 300; row++) at += sprintf(at, "7,,8\n");
    memcpy(at, "7,9,8\n", sizeof "7,9,8\n");
    TEXT_REFUSED(text, "a.csv:301: column 2 holds \"9\"");
    memcpy(at, "7,,x\n", sizeof "7,,x\n");
    TEXT_REFUSED(text, "a.csv:301: \"x\", in column 3");
}

TEST(ids_stay_exact) {
    TEXT_GIVES("id\n3\n16777217\n", "i64 3|16777217");
    TEXT_GIVES("a,1.677721700000000000e+07\nb,2\n", "i64 a:16777217|b:2");
    TEXT_GIVES("16777217,0.5\n", "f32 16777216 0.5");
    TEXT_GIVES("nan,-inf\n", "f32 nan -inf");
    TEXT_GIVES("1,2\n3,nan\n", "f32 1 2|3 nan");
    raddle_vector_file *file;
    OK(raddle_vector_file_open(text_file("9223372036854775807\n"), NULL, &file));
    assert_true(*(const int64_t *)raddle_vector_file_describe(file)->vectors->data == INT64_MAX);
    raddle_vector_file_close(file);
}

TEST(any_text_is_read_or_refused_by_name) {
    const char *const pieces[] = {"0", "1",  "2.5", "1,500", ",",  ",", ";",  "\t",
                                  " ", "\n", "\n",  "\r",    "\"", "#", "id", "NA"};
    uint64_t seed = 1;
    int read = 0;
    for (int round = 0; round < 20000; round++) {
        char text[200] = "", *at = text;
        for (int64_t left = 1 + random_below(&seed, 24); left > 0; left--)
            at = stpcpy(at, pieces[random_below(&seed, RD_COUNT(pieces))]);
        const raddle_status status = try_open(text_file(text));
        if (status == RADDLE_OK) read++;
        else FAILS(status, RADDLE_BAD_FILE, "a.csv:");
    }
    assert_true(read > 1000);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_same_vectors_however_saved),
                                       cmocka_unit_test(labels),
                                       cmocka_unit_test(word_vectors),
                                       cmocka_unit_test(pandas),
                                       cmocka_unit_test(what_could_be_read_two_ways_is_asked),
                                       cmocka_unit_test(no_row_or_column_is_dropped_quietly),
                                       cmocka_unit_test(faults_beyond_the_first_rows_are_found),
                                       cmocka_unit_test(ids_stay_exact),
                                       cmocka_unit_test(any_text_is_read_or_refused_by_name)};
    RUN_IN_SCRATCH(tests);
}
