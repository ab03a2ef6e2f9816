#include "harness/analysis/profile.h"

#include <math.h>
#include <string.h>

#include "harness/base/units.h"

/* High, because a profile has hundreds of functions. */
#define CLEAR_ERRORS 4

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
        /* gcc's clones, such as f.part.0 and f.isra.0, are f, and so is a versioned f@GLIBC_2.34. */
        for (char **frame = stack->frames; *frame; frame++)
            (*frame)[**frame ? 1 + strcspn(*frame + 1, ".@") : 0] = '\0';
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

GPtrArray *profiles_read(Arena *arena, const Experiment *experiment)
{
    GPtrArray *profiles = arena_list(arena);

    EACH (Trial, trial, experiment->trials) {
        const Block *block = list_at(experiment->blocks, trial->block);

        if (block->purpose != BLOCK_PROFILE || !trial_is_current(experiment, trial))
            continue;
        Profile *profile = ARENA_NEW(arena, Profile, 1);

        *profile = (Profile){experiment_cell_of(experiment, trial), list_at(experiment->variants, trial->variant),
                             trial->profile, trial->error, .stacks = arena_list(arena)};
        if (profile->folded)
            read_stacks(arena, profile);
        if (profile->samples > 0 && !has_names(profile))
            profile->error = "perf could name no function";
        if (!has_names(profile))
            profile->folded = NULL;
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
    double excess = fabs(first->variant - first->baseline) - fabs(second->variant - second->baseline);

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
    EACH (FunctionShare, share, shares) {
        double pooled = (share->baseline * baseline->samples + share->variant * variant->samples) /
                        (baseline->samples + variant->samples);
        double error = sqrt(pooled * (1 - pooled) * (1 / baseline->samples + 1 / variant->samples));

        share->clear = fabs(share->variant - share->baseline) > CLEAR_ERRORS * error;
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
