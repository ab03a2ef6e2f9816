#include "harness/base/symlink.h"

#include <glib.h>
#include <stdlib.h>

#define MAX_LINKS 40

char *symlink_follow(const char *path)
{
    char *place = g_strdup(path);

    for (int links = 0;; links++) {
        g_autofree char *old = place, *parent = g_path_get_dirname(old), *name = g_path_get_basename(old);
        g_autofree char *folder = realpath(parent, NULL);

        place = folder ? g_build_filename(folder, name, NULL) : g_canonicalize_filename(old, NULL);
        g_autofree char *target = g_file_read_link(place, NULL);

        if (!target || !folder || links == MAX_LINKS || g_str_has_prefix(place, "/proc/"))
            return place;
        g_free(place);
        place = g_path_is_absolute(target) ? g_strdup(target) : g_build_filename(folder, target, NULL);
    }
}
