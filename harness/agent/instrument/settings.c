/* Reads back the settings that a session has. That comes last, so that it warms nothing up. */
#include "harness/agent/instrument/instrument.h"

static bool is_wanted(const SideRequest *request)
{
    return request->settings_sql;
}

static void read_settings(Side *side, void *state, double seconds)
{
    (void)state, (void)seconds;
    side->result->settings = server_query(side->primary, "settings", side->request->settings_sql);
}

const Instrument settings_instrument = {.is_wanted = is_wanted, .hooks[MOMENT_TRIAL_END] = read_settings};
