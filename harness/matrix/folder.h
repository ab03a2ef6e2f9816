/* An extension's folder as one file, so that it is stored with the experiment and sent to hosts like any other. */
#pragma once

#include "harness/base/error.h"

/*
 * A tar.gz of the folder's files, without hidden ones and without what a build has left. The same files give the same
 * bytes. A path that is a file is taken to be such an archive already.
 */
GBytes *folder_archive(const char *path, GError **error);
