/* Which of a folder's files the operating system has in memory. */
#pragma once

#include "harness/agent/os/files.h"

/* Reads them into its cache. */
bool page_cache_fill(const char *folder, Fault *fault);

/* Drops them from there, and fails with FAULT_HOPELESS unless every page has gone. Flush them first. */
bool page_cache_drop(const char *folder, Fault *fault);

/* Why files in this folder can never be dropped, as a clause. Empty if no reason is known. */
const char *page_cache_why_kept(const char *folder);
