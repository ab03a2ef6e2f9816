/* Link this into a test to have LeakSanitizer overlook what Debian 12's libraries lose by themselves. */

/* The libraries have no frame pointers, so only the slow unwinder sees past their allocators. */
const char *__asan_default_options(void)
{
    return "fast_unwind_on_malloc=0:malloc_context_size=8";
}

const char *__lsan_default_suppressions(void)
{
    return "leak:g_set_user_dirs\n" /* GLib, under G_TEST_OPTION_ISOLATE_DIRS */
           "leak:libpcre2-8.so\n";  /* libgit2, when it matches a regular expression */
}
