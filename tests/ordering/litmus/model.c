/* The enumerating model, against the textbook verdicts of C11. */
#include "ordering/litmus/model.h"

#include "base/sizes.h"
#include "support/harness.h"

static int outcomes_like(const char *text, int first_strength, int other_strength, const char *outcome) {
    const rd_litmus_program program = rd_litmus_read(text, first_strength, other_strength);
    bool allowed[RD_OUTCOMES];
    rd_model_outcomes(&program, allowed);
    int count = 0;
    for (int i = 0; i < RD_OUTCOMES; i++) count += allowed[i] && rd_outcome_matches(i, outcome);
    return count;
}

TEST(the_eleven_have_their_known_verdicts) {
    /* Allowed or forbidden when relaxed, with release and acquire, and when seq_cst. */
    static const char *const verdicts[][2] = {{"MP", "AFF"},   {"SB", "AAF"},   {"LB", "AFF"},       {"S", "AFF"},
                                              {"R", "AAF"},    {"2+2W", "AAF"}, {"WRC", "AFF"},      {"IRIW", "AAF"},
                                              {"CoRR", "FFF"}, {"CoWW", "FFF"}, {"Atomicity", "FFF"}};
    for (int i = 0; i < RD_COUNT(verdicts); i++) {
        const rd_litmus_test *test = &rd_litmus_tests[i];
        char got[4] = "";
        for (int strength = RD_ALL_RELAXED; strength <= RD_ALL_SEQ_CST; strength++)
            got[strength] = outcomes_like(test->program, strength, strength, test->outcome) ? 'A' : 'F';
        assert_string_equal(test->name, verdicts[i][0]);
        assert_string_equal(got, verdicts[i][1]);
        assert_int_equal(test->strengths[0], strchr(got, 'F') - got);
    }
}

TEST(each_test_forbids_what_its_twin_allows) {
    for (const rd_litmus_test *test = rd_litmus_tests; test < rd_litmus_tests + RD_LITMUS_TESTS; test++) {
        assert_false(outcomes_like(test->program, test->strengths[0], test->strengths[1], test->outcome));
        assert_true(outcomes_like(test->twin ? test->twin : test->program, 0, 0, test->outcome));
    }
}

TEST(fences_work_in_pairs) {
    const char *passing = "x=1; y=1 | a=y; b=x", *buffering = "x=1; a=y | y=1; b=x";
    assert_false(outcomes_like(passing, RD_RELEASE_FENCE, RD_ACQUIRE_FENCE, "a=1 b=0"));
    assert_false(outcomes_like(passing, RD_RELEASE_ACQUIRE, RD_ACQUIRE_FENCE, "a=1 b=0"));
    assert_true(outcomes_like(passing, RD_RELEASE_FENCE, RD_ALL_RELAXED, "a=1 b=0"));
    assert_true(outcomes_like(passing, RD_ALL_RELAXED, RD_ACQUIRE_FENCE, "a=1 b=0"));
    assert_true(outcomes_like(passing, RD_ACQUIRE_FENCE, RD_RELEASE_FENCE, "a=1 b=0"));
    assert_false(outcomes_like(buffering, RD_SEQ_CST_FENCE, RD_SEQ_CST_FENCE, "a=0 b=0"));
    assert_true(outcomes_like(buffering, RD_SEQ_CST_FENCE, RD_ALL_RELAXED, "a=0 b=0"));
    assert_true(outcomes_like(buffering, RD_RELEASE_FENCE, RD_ACQUIRE_FENCE, "a=0 b=0"));
}

/* Marks what the threads can give by taking turns, which is all that seq_cst allows. */
static void interleave(const rd_litmus_program *program, bool reached[RD_OUTCOMES]) {
    const int steps = 2 * program->role_count;
    for (int turns = 0; turns < 1 << 2 * steps; turns++) {
        int done[RD_LITMUS_ROLES] = {0}, values[RD_OUTCOME_FIELDS] = {0}, taken = 0, outcome = 0;
        for (; taken < steps; taken++) {
            const int who = turns >> 2 * taken & 3;
            if (who >= program->role_count || done[who] == 2) break;
            const rd_litmus_role *role = &program->roles[who];
            const rd_litmus_step *step = done[who]++ ? &role->second : &role->first;
            int *place = &values[RD_LITMUS_REGISTERS + step->place];
            if (step->kind == RD_LOAD_STEP || step->kind == RD_ADD_STEP) values[step->into] = *place;
            if (step->kind == RD_STORE_STEP) *place = step->value;
            if (step->kind >= RD_ADD_STEP) *place = values[role->first.into] + step->value;
        }
        for (int field = 0; field < RD_OUTCOME_FIELDS; field++) outcome |= values[field] << 2 * field;
        reached[outcome] |= taken == steps;
    }
}

TEST(seq_cst_allows_exactly_the_interleavings) {
    for (int i = 0; i < 2 * RD_LITMUS_TESTS; i++) {
        const char *text = i % 2 ? rd_litmus_tests[i / 2].twin : rd_litmus_tests[i / 2].program;
        if (!text) continue;
        const rd_litmus_program program = rd_litmus_read(text, RD_ALL_SEQ_CST, RD_ALL_SEQ_CST);
        bool allowed[RD_OUTCOMES], reached[RD_OUTCOMES] = {false};
        rd_model_outcomes(&program, allowed);
        interleave(&program, reached);
        assert_memory_equal(allowed, reached, sizeof allowed);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_eleven_have_their_known_verdicts),
                                       cmocka_unit_test(each_test_forbids_what_its_twin_allows),
                                       cmocka_unit_test(fences_work_in_pairs),
                                       cmocka_unit_test(seq_cst_allows_exactly_the_interleavings)};
    return cmocka_run_group_tests(tests, NULL, NULL) != 0;
}
