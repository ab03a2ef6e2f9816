/*
 * Include this first in a file that needs more than ISO C, so that a bare `cc` with any -std compiles the agent.
 * Everything that only Linux has is behind PLATFORM_LINUX; -DPGJOUST_PORTABLE leaves it out on Linux too.
 */
#pragma once

#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#define _FILE_OFFSET_BITS 64

#if defined(__linux__) && !defined(PGJOUST_PORTABLE)
#define PLATFORM_LINUX 1
#endif

#ifdef __APPLE__
#define st_mtim st_mtimespec
#define st_ctim st_ctimespec
#endif
