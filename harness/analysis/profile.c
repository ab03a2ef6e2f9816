#include "harness/analysis/profile.h"

#include <math.h>
#include <string.h>

#include "harness/base/text.h"
#include "harness/base/units.h"

/* High, because a profile has hundreds of functions. */
#define CLEAR_ERRORS 4

char *profile_function_name(const char *symbol)
{
    g_autofree char *name = g_strndup(symbol, *symbol ? 1 + strcspn(symbol + 1, ".@'") : 0);

    return text_printable(name);
}

static void read_stacks(Arena *arena, Profile *profile)
{
    g_auto(GStrv) lines = g_strsplit(profile->folded, "\n", -1);

    for (char **line = lines; *line; line++) {
        char *space = strrchr(*line, ' ');
        double samples;

        if (!space || space == *line || !parse_number(space + 1, &samples) || samples <= 0)
            continue;
        Stack *stack = ARENA_NEW(arena, Stack, 1);

        *space = '\0';
        *stack = (Stack){arena_own(arena, g_strsplit(*line, ";", -1), (GDestroyNotify)g_strfreev), samples};
        for (char **frame = stack->frames; *frame; frame++) {
            g_autofree char *symbol = *frame;

            *frame = profile_function_name(symbol);
        }
        g_ptr_array_add(profile->stacks, stack);
        profile->samples += samples;
    }
}

static bool has_names(const Profile *profile)
{
    EACH (Stack, stack, profile->stacks) {
        for (char **frame = stack->frames; *frame; frame++) {
            if (strcmp(*frame, "[unknown]") != 0)
                return true;
        }
    }
    return false;
}

Profile *profile_new(Arena *arena, const Experiment *experiment, const Trial *trial, const char *folded)
{
    Profile *profile = ARENA_NEW(arena, Profile, 1);

    *profile = (Profile){.cell = experiment_cell_of(experiment, trial),
                         .variant = list_at(experiment->variants, trial->variant),
                         .folded = folded,
                         .error = trial->error,
                         .stacks = arena_list(arena),
                         .ms = NAN};
    if (profile->folded)
        read_stacks(arena, profile);
    if (profile->samples > 0 && !has_names(profile))
        profile->error = "perf could name no function";
    if (!has_names(profile))
        profile->folded = NULL;
    return profile;
}

/* perf slows the server down, so the time comes from the measurements. */
static double sampled_ms(const TrialIndex *index, const Profile *profile)
{
    double sum = 0, count = 0;

    EACH (Trial, trial, trial_index_get(index, profile->cell, profile->variant)) {
        double ms = trial->values[METRIC_CPU] - (profile->without_kernel ? trial_probe(trial, "system_ms") : 0);

        sum += isnan(ms) ? 0 : ms;
        count += !isnan(ms);
    }
    return sum > 0 ? sum / count : NAN;
}

GPtrArray *profiles_read(Arena *arena, const TrialIndex *index)
{
    const Experiment *experiment = trial_index_experiment(index);
    GPtrArray *profiles = arena_list(arena);

    EACH (Trial, trial, experiment->trials) {
        const Block *block = list_at(experiment->blocks, trial->block);
        double kernel = trial_probe(trial, "profile_kernel");

        if (block->purpose != BLOCK_PROFILE || !trial_is_current(experiment, trial))
            continue;
        Profile *profile = profile_new(arena, experiment, trial, trial->profile);

        profile->without_kernel = kernel == 0;
        if (!isnan(kernel))
            profile->ms = sampled_ms(index, profile);
        g_ptr_array_add(profiles, profile);
    }
    return profiles;
}

const Profile *profile_find(const GPtrArray *profiles, const Cell *cell, int variant)
{
    EACH (Profile, profile, profiles) {
        if (profile->cell == cell && profile->variant->index == variant && profile->folded)
            return profile;
    }
    return NULL;
}

static int by_change(const void *a, const void *b)
{
    const FunctionShare *first = *(FunctionShare *const *)a, *second = *(FunctionShare *const *)b;
    double excess = fabs(first->change) - fabs(second->change);

    return excess != 0 ? (excess > 0 ? -1 : 1) : strcmp(first->function, second->function);
}

GPtrArray *profile_changes(Arena *arena, const Profile *baseline, const Profile *variant)
{
    g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal);
    const Profile *sides[] = {baseline, variant};
    GPtrArray *shares = arena_list(arena);

    for (int side = 0; side < 2; side++) {
        EACH (Stack, stack, sides[side]->stacks) {
            char *leaf = stack->frames[g_strv_length(stack->frames) - 1];
            FunctionShare *share = g_hash_table_lookup(by_name, leaf);

            if (!share) {
                g_hash_table_insert(by_name, leaf, share = ARENA_NEW(arena, FunctionShare, 1));
                g_ptr_array_add(shares, share);
                share->function = leaf;
            }
            *(side ? &share->variant : &share->baseline) += stack->samples / sides[side]->samples;
        }
    }
    bool timed = baseline->ms > 0 && variant->ms > 0;
    double before = timed ? baseline->ms : 1, after = timed ? variant->ms : 1;

    EACH (FunctionShare, share, shares) {
        double pooled = (share->baseline * baseline->samples + share->variant * variant->samples) /
                        (baseline->samples + variant->samples);
        double error =
            sqrt(pooled * (1 - pooled) * (before * before / baseline->samples + after * after / variant->samples));

        share->change = share->variant * after - share->baseline * before;
        share->clear = fabs(share->change) > CLEAR_ERRORS * error;
    }
    g_ptr_array_sort(shares, by_change);
    return shares;
}

double profile_share(const Profile *profile, const char *share)
{
    g_auto(GStrv) names = g_strsplit(share, " in ", 2);
    double inner = 0, outer = 0;

    EACH (Stack, stack, profile->stacks) {
        char **frame = stack->frames;

        while (*frame && g_strcmp0(*frame, names[1]) != 0)
            frame++;
        outer += *frame ? stack->samples : 0;
        inner += g_strv_contains((const char *const *)frame, names[0]) ? stack->samples : 0;
    }
    return outer > 0 ? inner / outer : NAN;
}
