#include "harness/sweep/flag_search.h"

#include <criterion/criterion.h>
#include <string.h>

/* Of so many turns of a second each, those whose flags contain `part`. */
static int count_turns(const char *config_text, bool has_feedback, int turns, const char *part,
                       bool brings_news)
{
    json_auto_t *config = json_loads(config_text, 0, NULL);
    g_autoptr(oc_flag_search) search = oc_flag_search_new(config, has_feedback);
    int count = 0;
    for (int turn = 0; turn < turns; turn++) {
        const char *flags = oc_flag_search_take(search);
        bool has_part = flags && strstr(flags, part);
        count += has_part;
        oc_flag_search_charge(search, flags, G_USEC_PER_SEC, has_part && brings_news);
    }
    return count;
}

Test(flag_search, a_long_sweep_has_vector_and_parallel_code_and_a_short_one_has_none)
{
    cr_expect_eq(count_turns("{}", false, 25, "inductor", false), 0);
    int vectors = count_turns("{}", false, 1000, "vec_isa_ok", false);
    cr_expect(vectors > 300 && vectors < 500, "%d", vectors);
    cr_expect_gt(count_turns("{}", false, 1000, "threads=2", false), 50);
}

Test(flag_search, the_config_of_the_run_wins)
{
    cr_expect_eq(count_turns("{\"inductor.cpp.threads\": 8}", true, 1000, "cpp.threads", false), 0);
}

Test(flag_search, rare_flags_need_feedback_and_get_more_while_they_reach_new_lines)
{
    cr_expect_eq(count_turns("{}", false, 1000, "memory_planning", false), 0);
    int idle = count_turns("{}", true, 1000, "memory_planning", false);
    cr_expect_gt(idle, 0);
    cr_expect_gt(count_turns("{}", true, 1000, "memory_planning", true), 3 * idle);
}
