/*
 * Tells ThreadSanitizer of GLib's locks and queues. GLib builds them on futexes, which the sanitizer cannot see, so it
 * would report every guarded access as a race. The linker's --wrap sends the program's calls here; see BUILD.
 */
#include <glib.h>

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker and the sanitizer choose the names
void __tsan_acquire(void *address);
void __tsan_release(void *address);

#define WRAP(name) __typeof__(name) __real_##name, __wrap_##name
WRAP(g_mutex_lock);
WRAP(g_mutex_trylock);
WRAP(g_mutex_unlock);
WRAP(g_cond_wait_until);
WRAP(g_async_queue_push);
WRAP(g_async_queue_pop);

void __wrap_g_mutex_lock(GMutex *mutex)
{
    __real_g_mutex_lock(mutex);
    __tsan_acquire(mutex);
}

gboolean __wrap_g_mutex_trylock(GMutex *mutex)
{
    if (!__real_g_mutex_trylock(mutex))
        return FALSE;
    __tsan_acquire(mutex);
    return TRUE;
}

void __wrap_g_mutex_unlock(GMutex *mutex)
{
    __tsan_release(mutex);
    __real_g_mutex_unlock(mutex);
}

gboolean __wrap_g_cond_wait_until(GCond *condition, GMutex *mutex, gint64 end)
{
    __tsan_release(mutex);
    gboolean signalled = __real_g_cond_wait_until(condition, mutex, end);

    __tsan_acquire(mutex);
    return signalled;
}

void __wrap_g_async_queue_push(GAsyncQueue *queue, void *item)
{
    __tsan_release(item);
    __real_g_async_queue_push(queue, item);
}

void *__wrap_g_async_queue_pop(GAsyncQueue *queue)
{
    void *item = __real_g_async_queue_pop(queue);

    __tsan_acquire(item);
    return item;
}

/* What GLib does inside, under locks that are not wrapped, is not checked. Nor are OpenSSL 3.5's lock-free tables. */
const char *__tsan_default_suppressions(void)
{
    return "called_from_lib:libglib-2.0.so\ncalled_from_lib:libcrypto.so\n";
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
