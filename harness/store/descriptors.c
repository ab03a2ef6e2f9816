#include "harness/store/descriptors.h"

#include <fcntl.h>
#include <glib.h>
#include <sys/stat.h>

/* They stay open, because closing any descriptor of a file drops the locks that SQLite holds on it in this process. */
Descriptors *descriptors_of(const char *path)
{
    static GMutex mutex;
    static GSList *all;
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&mutex);
    struct stat status;

    if (stat(path, &status) != 0)
        return NULL;
    for (const GSList *item = all; item; item = item->next) {
        Descriptors *known = item->data;

        if (known->device == status.st_dev && known->inode == status.st_ino)
            return known;
    }
    Descriptors opened = {status.st_dev, status.st_ino, open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK), -1};

    if (opened.reader < 0)
        return NULL;
    all = g_slist_prepend(all, g_memdup2(&opened, sizeof opened));
    return all->data;
}
